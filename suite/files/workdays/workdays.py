from datetime import date, timedelta


def is_workday(day: date, holidays: set[date]) -> bool:
    return day.weekday() <= 5 and day not in holidays


def count(first: date, last: date, holidays: set[date]) -> int:
    """The workdays from the first day to the last, both included."""
    return sum(is_workday(first + timedelta(n), holidays) for n in range((last - first).days))

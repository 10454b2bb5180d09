import unittest
from datetime import date

from workdays import count


class Count(unittest.TestCase):
    def test_a_week(self) -> None:
        self.assertEqual(count(date(2026, 12, 14), date(2026, 12, 20), set()), 5)

    def test_one_day(self) -> None:
        self.assertEqual(count(date(2026, 12, 14), date(2026, 12, 14), set()), 1)

    def test_a_holiday(self) -> None:
        self.assertEqual(count(date(2026, 9, 28), date(2026, 10, 3), {date(2026, 10, 1)}), 4)

import unittest

from shop import revenue


class Revenue(unittest.TestCase):
    def test_orders_are_converted(self) -> None:
        self.assertEqual(revenue([(10, "USD"), (4, "EUR")], {"USD": 1, "EUR": 1.25}), 15)

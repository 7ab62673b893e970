"""What a late book costs."""

DAILY_CENTS = 20
MOST_CENTS = 500


def late_fee(days_late: int) -> int:
    return min(max(days_late, 0) * DAILY_CENTS, MOST_CENTS)

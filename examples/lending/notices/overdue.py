"""Letters to readers who are late."""

from datetime import date

from lending.loans import Loan


def overdue_notice(loan: Loan, today: date) -> str:
    return f"{loan.title} was due on {loan.due}. You owe {loan.owed(today)} cents."

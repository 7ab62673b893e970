"""Books that are out."""

from dataclasses import dataclass
from datetime import date, timedelta

from lending.fees import late_fee


@dataclass
class Loan:
    title: str
    due: date

    def renew(self) -> None:
        self.due += timedelta(weeks=3)

    def owed(self, today: date) -> int:
        return late_fee((today - self.due).days)

"""Which live camera is meant."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CameraId:
    number: int
    """It can change when another camera is plugged in."""
    name: str | None = None
    """None where the system gives no names."""

    @classmethod
    def stored(cls, number: int | None, name: str | None) -> "CameraId | None":
        return None if number is None else cls(number, name)

    def is_same(self, other: "CameraId") -> bool:
        """
        >>> CameraId(0, "C920").is_same(CameraId(2, "C920")), CameraId(0).is_same(CameraId(2))
        (True, False)
        """
        return self.name == other.name if self.name and other.name else self.number == other.number

    def __str__(self) -> str:
        return f"“{self.name}”" if self.name else str(self.number)

"""What the papers' words are taken to mean, for every study."""

TOLERANCE = 0.10
LITTLE = 0.25
ALMOST_LINEAR = 1.8  # for twice the MEs


def close(measured: float, published: float) -> bool:
    """Within 10% of a printed number."""
    return abs(measured - published) <= TOLERANCE * abs(published)


def little(gain: float) -> bool:
    return gain < LITTLE


def almost_linear(speed_up: float) -> bool:
    return speed_up >= ALMOST_LINEAR

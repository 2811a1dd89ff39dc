def read(
    capsule: object,
) -> tuple[int, tuple[int, ...], tuple[int, ...] | None, str, bool | None]: ...
def wrap(
    owner: object,
    address: int,
    device: tuple[int, int],
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    kind: str,
    size: int,
    versioned: bool,
) -> object: ...

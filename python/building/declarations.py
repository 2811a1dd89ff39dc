"""Lists the structs, enums and limits of wefft_types.h in C tables, which the compiler fills in."""

import re
from collections.abc import Iterator
from pathlib import Path

DECLARATOR = r"(\*?)\s*(\w+)(?:\[(\w+)\])?"


def fields(struct: str, body: str) -> Iterator[str]:
    for declaration in filter(None, map(str.strip, body.split(";"))):
        base, declarators = declaration.removeprefix("const ").split(maxsplit=1)
        for declarator in declarators.split(","):
            parts = re.fullmatch(DECLARATOR, declarator.strip())
            if not parts:
                raise SystemExit(f'wefft: cannot read "{declaration}" in {struct}')
            star, name, length = parts.groups()
            yield (
                f'{{"{struct}", "{name}", "{base}{star}", sizeof({struct}), '
                f"offsetof({struct}, {name}), sizeof((({struct} *)0)->{name}), {length or 0}}},"
            )


def tables(include: Path) -> str:
    """The text of a header with `fields` and `constants`, each ended by zeros."""
    text = re.sub(r"/\*.*?\*/", "", (include / "wefft_types.h").read_text(), flags=re.DOTALL)
    members: list[str] = []
    constants = [("limits", name) for name in re.findall(r"#define (WEFFT_MAX_\w+)", text)]
    for sort, body, name in re.findall(r"typedef (struct|enum) \{(.*?)\} (\w+);", text, re.DOTALL):
        if sort == "struct":
            members += fields(name, body)
        else:
            constants += [(name, constant) for constant in re.findall(r"WEFFT_\w+", body)]
    return "\n".join(
        [
            "#include <wefft_types.h>",
            "static const struct field {",
            "    const char *owner, *name, *type; size_t owner_size, offset, size, length;",
            "} fields[] = {",
            *members,
            "{0}};",
            "static const struct constant { const char *owner, *name; long value; }",
            "constants[] = {",
            *(f'{{"{owner}", "{name}", {name}}},' for owner, name in constants),
            "{0}};\n",
        ]
    )

"""Write config/default.yaml, which shows users the settings that isoword/settings.py declares."""

import yaml

from isoword import shipped
from isoword.settings import Config, declared

INTRODUCTION = """\
# Every setting and its default. Override any of them in a recipe or with --set section.key=value.
# "auto" sizes a setting from the data.
# isoword doesn't read this file: scripts/write_default_config.py writes it from isoword/settings.py.
"""
COMMENT_COLUMN = 24


def text() -> str:
    lines, last_section = [INTRODUCTION], ""
    for key, setting in declared().items():
        section, _, name = key.rpartition(".")
        if section != last_section:
            lines += ["", _commented(f"{section}:", Config.__annotations__[section].__doc__)]
            last_section = section
        value = yaml.safe_dump(setting.default, default_flow_style=True).splitlines()[0]
        lines.append(_commented(f"{'  ' if section else ''}{name}: {value}", setting.meaning))
    return "\n".join(lines) + "\n"


def _commented(line: str, comment: str | None) -> str:
    return f"{line:{COMMENT_COLUMN}}  # {comment}" if comment else line


if __name__ == "__main__":
    (shipped.CONFIG / "default.yaml").write_text(text(), encoding="utf-8")

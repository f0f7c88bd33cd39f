"""The deployment guide, from which tests take their commands."""

import re

from ledger_api import ROOT


def guide(heading: object) -> list[str]:
    """The shell blocks under the heading that starts with this step's number, or this word."""
    sections = re.split(r"\n##+ ", (ROOT / "docs/deployment.md").read_text())
    [section] = [section for section in sections if re.match(rf"{heading}\b", section)]
    return re.findall(r"```sh\n(.*?)```", section, re.DOTALL)

"""Cards of formats 1 to 4, which were one set of flags, as cards of the current format."""

import os
from pathlib import Path
from typing import Any

RENAMED = {
    "meter": "encoder",
    "measures": "statistics",
    "grain": "noise",
    "boosts": "contrast_gains",
    "sturdy": "robust",
}
# Those formats wrote every flag, also where it had no meaning for the model.
UNSET = {"grain": False, "boosts": 0, "key": "", "any_painting": False, "side": 0, "sturdy": False}


def upgrade(card: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The same facts under today's keys. `manifest.from_json` checks them."""
    card = {key: x for key, x in card.items() if key not in UNSET or x != UNSET[key]}
    if card.pop("maps", False):
        kind = "grading"
    elif card.get("measures") == 0:
        kind = "translation"
        card = {key: x for key, x in card.items() if key not in ("meter", "measures", "mixable")}
    else:
        kind = "hiding" if "key" in card else "painting"
    # They borrowed a style encoder by its path, which leads nowhere once the folder is moved.
    graphs = card.get("graphs")
    borrowed = str(graphs.get("measure")) if isinstance(graphs, dict) else ""
    if borrowed.startswith("../") and not os.path.exists(folder / borrowed):
        del card["graphs"]["measure"]
    return {RENAMED.get(key, key): x for key, x in card.items()} | {"kind": kind}

"""Train, sample and score with torch. Everything here needs the `train` extra."""

import os

from proxygap.warehouse.errors import require_extra

require_extra("train")
# TRL reports each trainer that it constructs unless this is set before the hub client loads.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

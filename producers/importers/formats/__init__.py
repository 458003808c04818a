"""One reader for each trainer. The first format that recognises a file reads it."""

from proxygap.producers.importers.formats import (
    flat,
    inspect_ai,
    nemo_rl,
    paper,
    prime_rl,
    skyrl,
    trl,
    verl,
    wandb,
)

FLAT = flat.FORMAT
FORMATS = {
    reader.FORMAT.name: reader.FORMAT
    for reader in (trl, verl, skyrl, nemo_rl, prime_rl, inspect_ai, wandb, paper, flat)
}

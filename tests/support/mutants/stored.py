"""Reduced cases that kill mutants, kept so that a quick test can replay them."""

from pathlib import Path

import msgspec

from refmodel.case import Case

PATH = Path(__file__).with_name("kills.jsonl")


class StoredKill(msgspec.Struct):
    mutant: str
    law: str
    case: Case


def load():
    return msgspec.json.Decoder(StoredKill).decode_lines(PATH.read_bytes())


def update(kills):
    """`kills` pairs a mutant's name with a kill. It takes the place of one by the same law."""
    new = [StoredKill(name, kill.laws[0], kill.case) for name, kill in kills]
    latest = {(each.mutant, each.law): each for each in load() + new}
    PATH.write_bytes(msgspec.json.Encoder().encode_lines([latest[key] for key in sorted(latest)]))

"""Reading and writing the value of `--tables`."""

from collections.abc import Mapping, Sequence

from npemu.ciphers.algorithm import ROUND_KEYS
from npemu.plan.placement import TIERS, Demand, Site
from npemu.plan.refusals import Conflict, UnknownTable

BEST = "best"


def asks_for_best(text: str) -> bool:
    """Whether a search is to place the tables that the text does not name."""
    return BEST in (term.strip().lower() for term in text.split("+"))


def without_best(text: str) -> str:
    return "+".join(term for term in text.split("+") if not asks_for_best(term)) or "auto"


def parse_tables(text: str, demands: Sequence[Demand], channels: int) -> dict[str, Site]:
    """The tables that `--tables` gives a place. A place alone stands for all the look-up tables."""
    if asks_for_best(text):
        why = f"--tables {text}: best stands for a search, and none is made here"
        raise Conflict("tables", why, advice="Name the tiers, as in T0=local+K=sram.")
    names = {demand.name.lower(): demand.name for demand in demands}
    default, named = None, {}
    for term in text.split("+"):
        name, equals, place = (part.strip() for part in term.rpartition("="))
        site = _site(place, text, channels)
        if not equals:
            default = site
        elif name in names.values() or name.lower() in names:
            named[name if name in names.values() else names[name.lower()]] = site
        else:
            raise UnknownTable(text, name, list(names.values()))
    chosen = {demand.name: default for demand in demands if demand.name != ROUND_KEYS} | named
    return {name: site for name, site in chosen.items() if site}


def spell_tables(sites: Mapping[str, Site]) -> str:
    """Registers cannot be asked for, so round keys that are there are left to the rule."""
    return "+".join(f"{name}={site}" for name, site in sites.items() if site.tier != "registers") or "auto"


def _site(place: str, text: str, channels: int) -> Site | None:
    sites = [*map(Site, TIERS), *(Site("sram", channel=each) for each in range(channels))]
    known = {"auto": None} | {str(site): site for site in (*sites, Site("sram", channel="all"))}
    tier, colon, channel = (part.strip() for part in place.lower().partition(":"))
    if (spelled := tier + colon + channel) in known:
        return known[spelled]
    if tier == BEST and not colon:
        why, advice = "best is not for one table", "It places all that are not named, as in best+K=sram."
    elif tier not in known:
        why = f"{place!r} is not a tier"
        advice = f"Use auto, {', '.join(TIERS)}, alone or by table, as in T0=local+K=sram."
    else:
        why = (
            f"SRAM has no channel {channel!r}" if tier == "sram" else "only SRAM has channels to choose from"
        )
        numbers = f"sram:0 to sram:{channels - 1}" if channels > 1 else "sram:0"
        advice = f"Use {numbers}, or sram:all for a copy on each."
    raise Conflict("tables", f"--tables {text}: {why}", advice=advice)

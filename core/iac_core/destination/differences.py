"""Says how a plan's destination differs from the last apply's, or from what it was planned for."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from iac_core.destination.providers import from_environment
from iac_core.masking.secrets import MASK
from iac_core.plans.destination import Checkout, Destination, ProviderPlace


def since_last_apply(now: Destination, applied: Mapping[str, Destination]) -> Iterator[str]:
    """`applied` has the last apply of each workspace, the newest last."""
    if applied and (latest := list(applied)[-1]) != now.workspace:
        yield _differs("The workspace", now.workspace, latest)
    if (last := applied.get(now.workspace)) is None:
        return
    pairs = [("The directory", now.folder, last.folder), ("The state", now.state, last.state)]
    if now.state == last.state and now.location_id != last.location_id:
        if now.server == last.server:
            yield "The state's address has another query than at the last apply here."
        usual = "the default one"
        pairs.append(("The state's server", now.server or usual, last.server or usual))
    if _is_known(now.checkout) and _is_known(last.checkout):
        pairs.append(("The branch", _branch(now.checkout), _branch(last.checkout)))
    yield from (_differs(what, new, old) for what, new, old in pairs if new != old)
    earlier = {place.name: place for place in last.providers}
    for place in now.providers:
        if place.name in earlier and (place.is_changing or place.lost_objects):
            yield from _of_provider(place, earlier[place.name])


def in_environment(
    planned: Destination, environ: Mapping[str, str]
) -> tuple[Destination, list[str]]:
    """A provider reads its variables again at the apply, which may be in another shell."""
    places, warnings = [], []
    for place in planned.providers:
        facts = dict(place.facts)
        for fact, (text,) in from_environment(place, environ).items():
            if (old := facts.get(fact, ())[:1]) not in ((text,), (MASK,)):
                facts[fact] = (text,)
                then = f"with {old[0]}" if old else "without one"
                said = f"The {fact} of {place.name} is {text} here, and the plan was made {then}."
                warnings += [said] * place.is_changing
        places.append(replace(place, facts=facts))
    return replace(planned, providers=tuple(places)), warnings


def _differs(what: str, new: str, old: str) -> str:
    return f"{what} is {new}, and was {old} at the last apply here."


def _is_known(checkout: Checkout | None) -> bool:
    return checkout is not None and checkout.edits is not None


def _branch(checkout: Checkout | None) -> str:
    return checkout.branch if checkout and checkout.branch else "a detached HEAD"


def _of_provider(now: ProviderPlace, last: ProviderPlace) -> Iterator[str]:
    for fact, old in last.facts.items():
        new, what = now.facts.get(fact, ()), f"The {fact} of {now.name}"
        if not old or MASK in (*old, *new):
            continue
        if not new and fact in now.variables and fact not in now.facts:
            yield _differs(what, "not set", ", ".join(old))
        elif not new and now.lost_objects:
            yield f"{_differs(what, 'not known', ', '.join(old))} Its objects were not found."
        elif new and (new[0] != old[0] or not set(new) <= set(old)):
            yield _differs(what, ", ".join(new), ", ".join(old))
    for fact in now.variables.keys() - last.facts.keys():
        if new := now.facts.get(fact, ()):
            yield _differs(f"The {fact} of {now.name}", ", ".join(new), "not set")

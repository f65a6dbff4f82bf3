"""Rain gauges: how one is told from another, and what can be wrong with its reading."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum

from forecaster.geography.areas import name_key


class Quality(StrEnum):
    """Only readings that are OK reach district figures, the field and the models."""

    OK = "ok"
    STUCK = "stuck"
    SPIKE = "spike"
    MISPLACED = "misplaced"
    INCOMPLETE = "incomplete"
    UNCONFIRMED = "unconfirmed"
    REJECTED = "rejected"


@dataclass(frozen=True)
class Site:
    """A gauge as a file describes it. One gauge has several if its coordinates were corrected."""

    district: str
    """One of the 33, or `new_district` if that has several parents and nothing tells which."""
    name: str
    code: str
    latitude: float | None = None
    longitude: float | None = None
    is_misplaced: bool = False
    gauge_id: int = 0
    new_district: str = ""
    """The district created in 2023 that its file named, if it named one."""


@dataclass(frozen=True)
class KnownSite:
    site_id: int
    site: Site
    first_date: date
    """The first rain day of the file that described it."""
    is_withdrawn: bool


class GaugeRegister:
    """The gauges met so far. Names repeat, so a gauge is identified within its district."""

    def __init__(self, known: Iterable[KnownSite] = ()) -> None:
        self._by_label: dict[str, list[Site]] = defaultdict(list)
        self._codes: dict[int, str] = {}
        self._trusted: dict[int, list[KnownSite]] = defaultdict(list)
        self._newest_id = 0
        for each in known:
            self._remember(each.site)
            if not each.is_withdrawn:
                self._trusted[each.site.gauge_id].append(each)

    def sites_of(self, name: str, code: str) -> list[Site]:
        """How stored files describe gauges of this name or code."""
        return [site for site in self._matches(name, code) if self._trusted[site.gauge_id]]

    def identify(self, site: Site) -> Site:
        """The site with its gauge's number, which is a new one if the gauge is."""
        matches = [
            each for each in self._matches(site.name, site.code) if _share_district(each, site)
        ]
        site = replace(site, gauge_id=matches[0].gauge_id if matches else self._newest_id + 1)
        self._remember(site)
        return site

    def locate(self, site: Site, *, until: date) -> Site:
        """Give a site without coordinates its last good ones, never from a file of later days."""
        if site.latitude is None:
            for known in reversed(self._trusted[site.gauge_id]):
                was = known.site
                if was.latitude is not None and not was.is_misplaced and known.first_date <= until:
                    return replace(site, latitude=was.latitude, longitude=was.longitude)
        return site

    def _matches(self, name: str, code: str) -> list[Site]:
        """By code first; a name matches only where the codes do not disagree."""
        code = gauge_key(code)
        by_code = [
            site for site in self._by_label[code] if self._codes.get(site.gauge_id, code) == code
        ]
        by_name = [
            site
            for site in self._by_label[gauge_key(name)]
            if not code or site.gauge_id not in self._codes
        ]
        return by_code + by_name

    def _remember(self, site: Site) -> None:
        self._newest_id = max(self._newest_id, site.gauge_id)
        if site.code:
            self._codes.setdefault(site.gauge_id, gauge_key(site.code))
        for label in filter(None, {gauge_key(site.name), gauge_key(site.code)}):
            if site not in self._by_label[label]:
                self._by_label[label].append(site)


def _share_district(one: Site, other: Site) -> bool:
    """Whether they are in one district. A gauge filed under Beawar may be in any parent."""
    is_unplaced = one.new_district in {one.district, other.district}
    return one.district == other.district or (
        is_unplaced and one.new_district == other.new_district
    )


def gauge_key(label: str) -> str:
    """As `name_key`, but 1-11 and 11-1 stay apart, and a program's 7.0 is 7."""
    label = re.sub(r"^(\d+)\.0$", r"\1", label)
    return ".".join(map(name_key, re.split(r"(?<=\d)[\W_]+(?=\d)", label)))

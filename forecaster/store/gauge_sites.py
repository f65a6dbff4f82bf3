"""The gauges that the warehouse knows."""

from collections.abc import Sequence
from dataclasses import asdict

from forecaster.rain.gauges import KnownSite, Site
from forecaster.store.connection import Database, insert


def known_sites(db: Database) -> list[KnownSite]:
    """Oldest first."""
    rows = db.execute(
        """
        SELECT sites.* EXCLUDE (batch_id), first_date, withdrawn_in NOT NULL
        FROM internal.gauge_sites AS sites JOIN internal.batches USING (batch_id)
        ORDER BY site_id
        """
    ).fetchall()
    return [
        KnownSite(site_id, Site(*site), first_date, is_withdrawn)
        for site_id, *site, first_date, is_withdrawn in rows
    ]


def add_sites(db: Database, batch_id: int, sites: Sequence[Site]) -> list[int]:
    """The number of each site, after storing those that are new."""
    known = known_sites(db)
    numbers = {each.site: each.site_id for each in known if not each.is_withdrawn}
    newest_id = max((each.site_id for each in known), default=0)
    new = dict(enumerate((site for site in sites if site not in numbers), start=newest_id + 1))
    rows = [{"site_id": number} | asdict(site) for number, site in new.items()]
    insert(db, "internal.gauge_sites", rows, batch_id=batch_id)
    numbers |= {site: number for number, site in new.items()}
    return [numbers[site] for site in sites]


def reassign_sites(db: Database, batch_id: int) -> None:
    """Keep a withdrawn batch's sites in use where other batches have readings from them."""
    db.execute(
        """
        UPDATE internal.gauge_sites SET batch_id = successors.batch_id
        FROM (
            SELECT site_id, min(batch_id) AS batch_id
            FROM (FROM internal.gauge_readings UNION ALL BY NAME FROM internal.gauge_hours)
            SEMI JOIN internal.counting_batches USING (batch_id)
            GROUP BY site_id
        ) AS successors
        WHERE gauge_sites.site_id = successors.site_id AND gauge_sites.batch_id = ?
        """,
        [batch_id],
    )

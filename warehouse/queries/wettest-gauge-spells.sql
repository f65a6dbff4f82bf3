-- Which were the wettest three-day spells at any gauge?
WITH spells AS (
    SELECT
        gauge, district, rain_date AS last_date,
        sum(rain_mm) OVER three_days AS rain_mm,
        count(*) OVER three_days AS days_read
    FROM internal.asked_gauges()
    WHERE quality = 'ok' AND rain_mm IS NOT NULL
        AND rain_date <= coalesce(getvariable('date'), rain_date)
    WINDOW three_days AS (
        PARTITION BY district, gauge ORDER BY rain_date
        RANGE BETWEEN INTERVAL 2 DAYS PRECEDING AND CURRENT ROW
    )
),
wettest AS (
    FROM spells WHERE rain_mm > 0 ORDER BY rain_mm DESC, last_date LIMIT 200
)
SELECT gauge, district, last_date - 2 AS first_date, last_date, round(rain_mm, 1) AS rain_mm, days_read
FROM wettest AS spell
-- One storm fills several overlapping spells; list only its wettest.
WHERE NOT EXISTS (
    FROM wettest AS other
    WHERE other.gauge = spell.gauge AND other.district = spell.district
        AND abs(other.last_date - spell.last_date) <= 2
        AND (other.rain_mm, other.days_read, other.last_date)
            > (spell.rain_mm, spell.days_read, spell.last_date)
)
ORDER BY rain_mm DESC, last_date
LIMIT 20;

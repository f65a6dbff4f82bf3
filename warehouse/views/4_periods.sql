-- A period's rain against normal, by the rules of forecaster/report/summaries/departures.py.

CREATE OR REPLACE MACRO internal.departure_percent(rain_mm, normal_mm) AS
    CASE WHEN rain_mm > 0 THEN greatest(round(100 * (rain_mm - normal_mm) / normal_mm), -99) ELSE -100 END::INTEGER;

-- IMD's seasons begin in January, March, June and October.
CREATE OR REPLACE MACRO internal.season_start(day) AS
    make_date(year(day), [1, 1, 3, 3, 3, 6, 6, 6, 6, 10, 10, 10][month(day)], 1);

-- Every day from the first year of the history to each area's last, with or without a reading.
-- A reading that is up to three days behind the newest is late, not missing.
CREATE OR REPLACE MACRO internal.area_days() AS TABLE
WITH figures AS NOT MATERIALIZED (
    FROM internal.area_figures WHERE replaced_in IS NULL
),
span AS (
    SELECT min(rain_date) AS first_date, max(rain_date) AS newest_date
    FROM figures WHERE rain_mm IS NOT NULL
),
recent AS (
    SELECT area_set, area, max(rain_date) AS last_date FROM figures, span
    WHERE rain_mm IS NOT NULL AND rain_date >= newest_date - 3
    GROUP BY ALL
),
calendar AS (
    SELECT rain_date, newest_date, month(rain_date) AS month, day(rain_date) AS day
    FROM (
        SELECT
            unnest(generate_series(date_trunc('year', first_date), newest_date, INTERVAL 1 DAY))::DATE AS rain_date,
            newest_date
        FROM span
    )
)
SELECT
    area_set, area, rain_date, rain_mm, source,
    coalesce(figures.normal_mm, normals.normal_mm) AS normal_mm,
    coalesce(figures.normal_mm, normals.normal_mm) / CASE WHEN source = 'imd_grid_1deg' THEN grid_bias ELSE 1 END AS usual_mm
FROM calendar
JOIN internal.area_normals AS normals USING (month, day)
LEFT JOIN figures USING (area_set, area, rain_date)
LEFT JOIN recent USING (area_set, area)
WHERE rain_date <= coalesce(last_date, newest_date);

-- An aggregate of days: what `internal.against_normal` needs to know of them.
CREATE OR REPLACE MACRO internal.period_sums(rain_mm, normal_mm, usual_mm) AS {
    'days': count(*),
    'days_read': count(rain_mm),
    'rain_mm': round(sum(rain_mm), 3),
    'read_mm': round(sum(normal_mm) FILTER (rain_mm IS NOT NULL), 3),
    'usual_mm': round(sum(usual_mm) FILTER (rain_mm IS NOT NULL), 3),
    'unread_mm': round(coalesce(sum(normal_mm) FILTER (rain_mm IS NULL), 0), 3)
};

-- Of a table with a column `sums`. Periods with no reading at all are left out.
CREATE OR REPLACE MACRO internal.against_normal(periods) AS TABLE
WITH compared AS (
    SELECT
        *,
        sums.read_mm > 0 AND abs(internal.departure_percent(sums.usual_mm, nullif(sums.read_mm, 0))) > 15 AS is_bias_allowed,
        CASE WHEN is_bias_allowed THEN sums.usual_mm ELSE sums.read_mm END AS compared_mm
    FROM query_table(periods)
    WHERE sums.days_read > 0
),
judged AS (
    SELECT
        *,
        CASE
            WHEN sums.read_mm < 0.8 * (sums.read_mm + sums.unread_mm) THEN 'too few readings'
            WHEN compared_mm < 5 THEN 'small normal'
        END AS no_percent,
        CASE WHEN no_percent IS NULL THEN internal.departure_percent(sums.rain_mm, compared_mm) END AS percent
    FROM compared
),
doubted AS (
    SELECT
        *,
        CASE
            WHEN no_percent IS NOT NULL THEN no_percent
            WHEN percent < -19 AND -19 <= internal.departure_percent(
                sums.rain_mm + 64.5 * (sums.days - sums.days_read), compared_mm + sums.unread_mm
            ) THEN 'gaps could explain it'
        END AS doubt
    FROM judged
)
SELECT
    * EXCLUDE (sums, is_bias_allowed, compared_mm, no_percent, percent, doubt),
    sums.days AS days,
    sums.days_read AS days_read,
    round(sums.rain_mm, 1) AS rain_mm,
    round(compared_mm, 1) AS normal_mm,
    percent AS departure_percent,
    CASE
        WHEN doubt IS NOT NULL THEN NULL
        WHEN percent >= 60 THEN 'LE'
        WHEN percent >= 20 THEN 'E'
        WHEN percent >= -19 THEN 'N'
        WHEN percent >= -59 THEN 'D'
        WHEN percent >= -99 THEN 'LD'
        ELSE 'NR'
    END AS departure_class,
    doubt,
    is_bias_allowed,
    round(sums.read_mm + sums.unread_mm, 1) AS full_normal_mm
FROM doubted;

-- `unit` is week, month or season. Weeks count from the first day of their season.
CREATE OR REPLACE MACRO internal.period_rain(unit) AS TABLE
WITH periods AS (
    SELECT
        area_set AS stored_set, area,
        CASE unit
            WHEN 'week' THEN rain_date - ((rain_date - internal.season_start(rain_date)) % 7)::INTEGER
            WHEN 'month' THEN date_trunc('month', rain_date)::DATE
            ELSE internal.season_start(rain_date)
        END AS first_date,
        max(rain_date) AS last_date,
        internal.period_sums(rain_mm, normal_mm, usual_mm) AS sums
    FROM internal.area_days()
    GROUP BY 1, 2, 3
)
SELECT
    area_set, area, year(first_date)::INTEGER AS year,
    CASE month(internal.season_start(first_date))
        WHEN 1 THEN 'winter' WHEN 3 THEN 'pre-monsoon' WHEN 6 THEN 'monsoon' ELSE 'post-monsoon'
    END AS season,
    compared.* EXCLUDE (stored_set, area)
FROM internal.against_normal(periods) AS compared
JOIN internal.areas USING (stored_set, area);

CREATE OR REPLACE VIEW seasonal_rain AS FROM internal.period_rain('season');

COMMENT ON VIEW seasonal_rain IS 'Each area''s rain against normal in each of IMD''s seasons, by the rules of the reports; no row if no day was read';
COMMENT ON COLUMN seasonal_rain.area_set IS 'As in areas';
COMMENT ON COLUMN seasonal_rain.area IS 'As in areas';
COMMENT ON COLUMN seasonal_rain.year IS 'The calendar year';
COMMENT ON COLUMN seasonal_rain.season IS 'winter (from January), pre-monsoon (March), monsoon (June) or post-monsoon (October)';
COMMENT ON COLUMN seasonal_rain.first_date IS 'The period''s first rain day';
COMMENT ON COLUMN seasonal_rain.last_date IS 'Its last; for a period still under way, the newest reading';
COMMENT ON COLUMN seasonal_rain.days IS 'Days from first_date to last_date';
COMMENT ON COLUMN seasonal_rain.days_read IS 'Those that have a reading';
COMMENT ON COLUMN seasonal_rain.rain_mm IS 'Total of the days read';
COMMENT ON COLUMN seasonal_rain.normal_mm IS 'What rain_mm is compared with: the normal of the days read, with any allowance for bias';
COMMENT ON COLUMN seasonal_rain.departure_percent IS 'NULL if the days read hold under 80% of the normal, or normal_mm is under 5';
COMMENT ON COLUMN seasonal_rain.departure_class IS 'IMD''s code: LE, E, N, D, LD or NR; NULL if there is a doubt';
COMMENT ON COLUMN seasonal_rain.doubt IS 'Why there is no class: too few readings, small normal, or gaps could explain it';
COMMENT ON COLUMN seasonal_rain.is_bias_allowed IS 'The 1 degree grid usually reads over 15% off the normal here, so normal_mm is what it usually reads';
COMMENT ON COLUMN seasonal_rain.full_normal_mm IS 'The normal of all the days, with no allowance';

CREATE OR REPLACE VIEW monthly_rain AS FROM internal.period_rain('month');

COMMENT ON VIEW monthly_rain IS 'As seasonal_rain, for each calendar month';
COMMENT ON COLUMN monthly_rain.area_set IS 'As in seasonal_rain';
COMMENT ON COLUMN monthly_rain.area IS 'As in seasonal_rain';
COMMENT ON COLUMN monthly_rain.year IS 'As in seasonal_rain';
COMMENT ON COLUMN monthly_rain.season IS 'As in seasonal_rain';
COMMENT ON COLUMN monthly_rain.first_date IS 'As in seasonal_rain';
COMMENT ON COLUMN monthly_rain.last_date IS 'As in seasonal_rain';
COMMENT ON COLUMN monthly_rain.days IS 'As in seasonal_rain';
COMMENT ON COLUMN monthly_rain.days_read IS 'As in seasonal_rain';
COMMENT ON COLUMN monthly_rain.rain_mm IS 'As in seasonal_rain';
COMMENT ON COLUMN monthly_rain.normal_mm IS 'As in seasonal_rain';
COMMENT ON COLUMN monthly_rain.departure_percent IS 'As in seasonal_rain';
COMMENT ON COLUMN monthly_rain.departure_class IS 'As in seasonal_rain';
COMMENT ON COLUMN monthly_rain.doubt IS 'As in seasonal_rain';
COMMENT ON COLUMN monthly_rain.is_bias_allowed IS 'As in seasonal_rain';
COMMENT ON COLUMN monthly_rain.full_normal_mm IS 'As in seasonal_rain';

CREATE OR REPLACE VIEW weekly_rain AS FROM internal.period_rain('week');

COMMENT ON VIEW weekly_rain IS 'As seasonal_rain, for each week, counted from the first day of its season';
COMMENT ON COLUMN weekly_rain.area_set IS 'As in seasonal_rain';
COMMENT ON COLUMN weekly_rain.area IS 'As in seasonal_rain';
COMMENT ON COLUMN weekly_rain.year IS 'As in seasonal_rain';
COMMENT ON COLUMN weekly_rain.season IS 'As in seasonal_rain';
COMMENT ON COLUMN weekly_rain.first_date IS 'As in seasonal_rain';
COMMENT ON COLUMN weekly_rain.last_date IS 'As in seasonal_rain';
COMMENT ON COLUMN weekly_rain.days IS 'As in seasonal_rain';
COMMENT ON COLUMN weekly_rain.days_read IS 'As in seasonal_rain';
COMMENT ON COLUMN weekly_rain.rain_mm IS 'As in seasonal_rain';
COMMENT ON COLUMN weekly_rain.normal_mm IS 'As in seasonal_rain';
COMMENT ON COLUMN weekly_rain.departure_percent IS 'As in seasonal_rain';
COMMENT ON COLUMN weekly_rain.departure_class IS 'As in seasonal_rain';
COMMENT ON COLUMN weekly_rain.doubt IS 'As in seasonal_rain';
COMMENT ON COLUMN weekly_rain.is_bias_allowed IS 'As in seasonal_rain';
COMMENT ON COLUMN weekly_rain.full_normal_mm IS 'As in seasonal_rain';

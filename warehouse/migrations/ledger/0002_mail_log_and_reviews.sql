-- What `mail log` shows. The first release did not keep these.
ALTER TABLE deliveries ADD name VARCHAR DEFAULT '';
ALTER TABLE deliveries ADD areas VARCHAR DEFAULT '';
ALTER TABLE deliveries ADD subject VARCHAR DEFAULT '';
ALTER TABLE deliveries ADD receipt VARCHAR DEFAULT '';
ALTER TABLE deliveries ADD tried_at TIMESTAMP;

-- The newest batch of readings or guidance that was found to need no revision of a forecast.
CREATE TABLE reviews (
    issue_date DATE PRIMARY KEY,
    topic VARCHAR NOT NULL,
    batch_id INTEGER NOT NULL
);

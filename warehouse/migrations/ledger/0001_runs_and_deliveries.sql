-- The job's own diary. It holds addresses, so it is a file apart and is never published.
-- Instants are IST.

CREATE TABLE runs (
    run_id INTEGER PRIMARY KEY,
    issue_date DATE NOT NULL,
    started_at TIMESTAMP NOT NULL,
    outcome VARCHAR NOT NULL,
    notices VARCHAR[] NOT NULL
);

CREATE TABLE deliveries (
    issue_date DATE NOT NULL,
    topic VARCHAR NOT NULL,
    address VARCHAR NOT NULL,
    state VARCHAR NOT NULL,
    unconfirmed_sends INTEGER NOT NULL,
    detail VARCHAR NOT NULL,
    PRIMARY KEY (issue_date, topic, address)
);

-- When each thing was last asked of a live source, so that no server is asked needlessly.
CREATE TABLE requests (
    name VARCHAR PRIMARY KEY,
    asked_at TIMESTAMP NOT NULL
);

-- What the job did. It holds addresses, so it is a file apart and is never published.
-- Instants are IST.

CREATE TABLE runs (
    issue_date DATE NOT NULL,
    ended_at TIMESTAMP NOT NULL,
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

-- When a live source last answered about each thing, so that no server is asked needlessly.
CREATE TABLE answers (
    subject VARCHAR PRIMARY KEY,
    answered_date DATE NOT NULL
);

-- Everything stored is judged afresh, so the zeros that an earlier cross-check of the feeds blanked
-- count again from the batch that settles this upgrade.
UPDATE internal.batches SET withdrawn_in = (SELECT max(batch_id) + 1 FROM internal.batches)
WHERE kind = 'check' AND withdrawn_in IS NULL;

INSERT INTO internal.unsettled
SELECT min(first_date), max(last_date) FROM internal.batches HAVING min(first_date) IS NOT NULL;

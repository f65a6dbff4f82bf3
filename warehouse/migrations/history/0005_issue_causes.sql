-- Why a forecast was made: 'routine', 'graver' or 'request'. Until now every revision was mailed to
-- everyone, as a routine forecast is.
ALTER TABLE internal.issues ADD cause VARCHAR DEFAULT 'routine';

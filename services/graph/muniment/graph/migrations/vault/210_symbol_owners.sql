-- What a walk needs to know of a symbol without opening it. The owner is the type that it is a member of, or 0.
ALTER TABLE symbols ADD COLUMN owner int8 NOT NULL DEFAULT 0, ADD COLUMN kind smallint NOT NULL DEFAULT 0;

"""Actions of `records`, and those that mend each fault of the `small` table."""


def action(verb, field=None, value=None, **more):
    return {"action_type": verb, "target_field": field, "value": value, **more}


def drop(record):
    return action("drop_record", target_record_id=record)


NAMES = action("fill_missing", "name", "unknown")
AGES = action("fix_invalid", "age", 30, condition="age < 0 or age > 120")
TIER = action("normalize_text", "tier")
SITE = action("standardize_format", "site", "url_fix")
COPY = action("remove_duplicates")
NO_OP = action("no_op")

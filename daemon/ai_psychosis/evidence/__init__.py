"""What really ran, set against what a reply claims. It is pure: no I/O and no clock.

    a tool call ── calls ──▶ facts ──▶ ledger ──┐
    a reply ────── claims ──────────────────────┴─ weighing ──▶ backed, contradicted or unchecked

Commands, paths and output go no further than `calls`. A fact holds only counts, and names from the
tables here. Wherever something cannot be told it is UNKNOWN, and that never accuses anyone.
"""

"""The daemon. Empty on purpose: the fallback imports `lifecycle`, and must not get asyncio."""

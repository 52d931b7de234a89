"""The findings of users' policies that are about no manifest: about a pool, or about the policy itself."""

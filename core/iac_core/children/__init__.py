"""The programs that we start: providers, provisioners, git and credential helpers."""

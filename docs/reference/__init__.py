"""The reference manual, which ships in the package for `lemmacheck reference`."""

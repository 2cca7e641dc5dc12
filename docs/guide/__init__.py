"""The guide, which ships in the package for `lemmacheck reference`."""

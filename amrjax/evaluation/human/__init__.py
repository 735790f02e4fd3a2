"""Human evaluation: makes a blinded rating sheet, and adds up the raters' judgements."""

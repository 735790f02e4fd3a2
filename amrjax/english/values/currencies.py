"""The signs and codes of currencies, with their concepts in AMR."""

import re

_SYMBOLS = """
    dollar $ US$ U.S.$ A$ AU$ C$ CA$ Can$ HK$ NZ$ S$ NT$ USD AUD CAD HKD NZD SGD TWD
    cent ¢
    euro € EUR
    pound £ GBP EGP
    yen ¥ JPY
    yuan CN¥ CNY RMB
    rupee ₹ ₨ Rs Rs. INR PKR
    won ₩ KRW
    ruble ₽ RUB
    franc CHF
    krona SEK ISK
    krone NOK DKK
    koruna Kč CZK
    zloty zł PLN
    forint HUF
    lira ₺
    shekel ₪ ILS NIS
    hryvnia ₴ UAH
    naira ₦ NGN
    rand ZAR
    real R$ BRL
    peso ₱ MX$ MXN ARS CLP
    baht ฿ THB
    dong ₫ VND
    rupiah IDR
    dirham AED
    bitcoin ₿ BTC
"""
CURRENCIES = {
    symbol: concept
    for concept, *symbols in map(str.split, _SYMBOLS.strip().splitlines())
    for symbol in symbols
} | {"US $": "dollar"}
SYMBOL = "|".join(map(re.escape, sorted(CURRENCIES, key=len, reverse=True)))
"""A pattern for any sign or code."""
CURRENCY_WORDS = frozenset(CURRENCIES.values()) - {"real", "won", "cent"}

"""The shop's data. Prices are in cents."""

import secrets
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Product:
    name: str
    price: int
    shape: str
    colour: str


PRODUCTS = {
    "red-mug": Product("Red mug", 1600, "mug", "#c8473b"),
    "blue-mug": Product("Blue mug", 2000, "mug", "#2f66c4"),
    "green-bowl": Product("Green bowl", 2600, "bowl", "#5c9451"),
    "yellow-vase": Product("Yellow vase", 3450, "vase", "#e2b53e"),
}
PERCENT_OFF = {"SAVE10": 10}


@dataclass
class Cart:
    quantities: dict[str, int] = field(default_factory=dict)
    coupon: str = ""

    @property
    def subtotal(self) -> int:
        return sum(PRODUCTS[slug].price * quantity for slug, quantity in self.quantities.items())

    @property
    def total(self) -> int:
        return self.subtotal - self.subtotal * PERCENT_OFF.get(self.coupon, 0) // 100


@dataclass(frozen=True)
class Order:
    cart: Cart
    delivery: dict[str, str]


@dataclass
class Visitor:
    csrf_token: str = field(default_factory=lambda: secrets.token_hex(16))
    cart: Cart = field(default_factory=Cart)
    orders: dict[str, Order] = field(default_factory=dict)
    flash: str = ""


@dataclass
class Store:
    visitors: dict[str, Visitor] = field(default_factory=dict)
    last_order_number: int = 1000

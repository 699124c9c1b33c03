"""The shop's HTML."""

import time
from html import escape
from pathlib import Path

from shop.store import PRODUCTS, Cart, Order, Product, Visitor

STYLE = Path(__file__).with_name("style.css").read_text(encoding="utf-8")
DELIVERY_FIELDS = {"name": "Name", "email": "Email", "address": "Address"}
OUTLINES = {
    "mug": "M18 25h50v8h8a16 16 0 0 1 0 32h-8v5q0 10-10 10H28q-10 0-10-10zM68 41v16h8a8 8 0 0 0 0-16z",
    "bowl": "M10 40h80q-2 26-26 34v6H36v-6Q12 66 10 40z",
    "vase": "M38 15h24q-8 16 4 30t-4 35H38q-16-21-4-35t4-30z",
}


def layout(title: str, content: str, visitor: Visitor, flash: str) -> str:
    notice = f'<p class="flash" role="status">{escape(flash)}</p>' if flash else ""
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{escape(title)} - Example Pottery</title>
<link rel="icon" href="data:,"><style>{STYLE}</style></head>
<body><header><a class="brand" href="/">Example Pottery</a>
<a href="/cart">Cart ({sum(visitor.cart.quantities.values())})</a><a href="/account">Account</a>
<span id="clock">{time.strftime("%H:%M:%S")}</span></header>
<main><h1>{escape(title)}</h1>{notice}{content}</main></body></html>"""


def catalogue() -> str:
    cards = "".join(
        f'<a class="card" href="/products/{slug}">{_picture(item)}'
        f"<strong>{item.name}</strong> ${_money(item.price)}</a>"
        for slug, item in PRODUCTS.items()
    )
    return f'<div class="row">{cards}</div>'


def product(slug: str, visitor: Visitor, error: str = "") -> str:
    item, in_cart = PRODUCTS[slug], visitor.cart.quantities.get(slug)
    form = _form(f"/products/{slug}", visitor, _field("quantity", "Quantity", "1", error), "Add to cart")
    onward = f'<p>In your cart: {in_cart}</p><a class="button" href="/cart">View cart</a>' if in_cart else ""
    about = f"<p>Glazed stoneware, safe in the dishwasher. <strong>${_money(item.price)}</strong></p>"
    return f'<div class="card row"><div>{_picture(item)}</div><div>{about}{form}{onward}</div></div>'


def cart(visitor: Visitor, typed: str = "", error: str = "") -> str:
    if not visitor.cart.quantities:
        return '<p class="card">Your cart is empty.</p>'
    if visitor.cart.coupon:
        coupon = f'<p id="coupon-applied">Coupon {escape(visitor.cart.coupon)} is applied.</p>'
    else:
        coupon = _form("/cart/coupon", visitor, _field("coupon", "Coupon", typed, error), "Apply")
    onward = '<a class="button" href="/checkout">Check out</a>'
    return f'<div class="card row"><div>{_summary(visitor.cart)}{onward}</div><div>{coupon}</div></div>'


def checkout(visitor: Visitor, typed: dict[str, str], errors: dict[str, str]) -> str:
    fields = "".join(
        _field(name, label, typed.get(name, ""), errors.get(name, "")) for name, label in DELIVERY_FIELDS.items()
    )
    form = _form("/checkout", visitor, fields, "Place order")
    return f'<div class="card row">{form}<div>{_summary(visitor.cart)}</div></div>'


def receipt(order: Order) -> str:
    delivery = "<br>".join(map(escape, order.delivery.values()))
    paid = f'<p>Paid, in dollars</p><div class="paid" id="total">{_money(order.cart.total)}</div>'
    return f'<div class="card row"><div>{_summary(order.cart)}<p>{delivery}</p></div><div>{paid}</div></div>'


def account(visitor: Visitor) -> str:
    orders = "".join(f'<p><a href="/orders/{number}">Order {number}</a></p>' for number in visitor.orders)
    delete = _form("/account/delete", visitor, "", "Delete account", style="danger")
    return f'<div class="card">{orders or "<p>No orders yet.</p>"}{delete}</div>'


def _money(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"


def _picture(item: Product) -> str:
    path = f'<path d="{OUTLINES[item.shape]}" fill="{item.colour}" fill-rule="evenodd"/>'
    return f'<svg viewBox="0 0 100 100" aria-hidden="true">{path}</svg>'


def _summary(cart: Cart) -> str:
    rows = [
        (f"{quantity} &times; {PRODUCTS[slug].name}", f"${_money(PRODUCTS[slug].price * quantity)}")
        for slug, quantity in cart.quantities.items()
    ]
    if cart.coupon:
        rows.append((escape(cart.coupon), f"&minus;${_money(cart.subtotal - cart.total)}"))
    rows.append(("<strong>Total</strong>", f"<strong>${_money(cart.total)}</strong>"))
    return "<table>" + "".join(f"<tr><td>{label}</td><td>{amount}</td></tr>" for label, amount in rows) + "</table>"


def _field(name: str, label: str, value: str, error: str) -> str:
    return (
        f'<label for="{name}">{label}</label>'
        f'<input id="{name}" name="{name}" value="{escape(value)}" spellcheck="false"'
        + (f' aria-invalid="true"><p class="error" role="alert">{escape(error)}</p>' if error else ">")
    )


def _form(action: str, visitor: Visitor, fields: str, button: str, style: str = "submit") -> str:
    return (
        f'<form method="post" action="{action}" autocomplete="off">'
        f'<input type="hidden" name="csrf_token" value="{visitor.csrf_token}">'
        f'{fields}<button class="{style}">{button}</button></form>'
    )

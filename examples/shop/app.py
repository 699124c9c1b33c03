"""A small shop with a cart, a coupon and server-side orders: `python examples/shop/app.py [--port N]`."""

import re
import secrets
import sys
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from serving import RESET_PATH, Handler, request_reset, serve
from shop import pages
from shop.store import PERCENT_OFF, PRODUCTS, Cart, Order, Store, Visitor


def reset(base_url: str) -> None:
    """Forget every visitor, cart and order."""
    request_reset(base_url)


class ShopHandler(Handler):
    store = Store()
    lock = threading.Lock()

    def do_GET(self) -> None:
        with self.lock:
            visitor = self.identify()
            match urlsplit(self.path).path.strip("/").split("/"):
                case [""]:
                    self.show("Our pottery", pages.catalogue())
                case ["products", slug] if slug in PRODUCTS:
                    self.show(PRODUCTS[slug].name, pages.product(slug, visitor))
                case ["checkout"] if visitor.cart.quantities:
                    self.show("Checkout", pages.checkout(visitor, {}, {}))
                case ["checkout"]:
                    self.redirect("/cart")
                case ["cart"]:
                    self.show("Your cart", pages.cart(visitor))
                case ["orders", number] if number in visitor.orders:
                    self.show(f"Order {number}", pages.receipt(visitor.orders[number]))
                case ["account"]:
                    self.show("Your account", pages.account(visitor))
                case _:
                    self.show("Not found", "", 404)

    def do_POST(self) -> None:
        form = {name: value.strip() for name, value in parse_qsl(self.read_body())}
        with self.lock:
            if self.path == RESET_PATH:
                ShopHandler.store = Store()
                self.reply(204)
                return
            visitor = self.identify()
            match urlsplit(self.path).path.strip("/").split("/"):
                case _ if form.get("csrf_token") != visitor.csrf_token:
                    self.show("This form has expired", "", 403)
                case ["products", slug] if slug in PRODUCTS:
                    self.add_to_cart(slug, form.get("quantity", ""))
                case ["cart", "coupon"]:
                    self.apply_coupon(form.get("coupon", ""))
                case ["checkout"]:
                    self.place_order({name: form.get(name, "") for name in pages.DELIVERY_FIELDS})
                case ["account", "delete"]:
                    self.visitor = self.store.visitors[self.session] = Visitor()
                    self.redirect("/", "Account deleted")
                case _:
                    self.show("Not found", "", 404)

    def add_to_cart(self, slug: str, quantity: str) -> None:
        if not re.fullmatch(r"[1-9][0-9]?", quantity):
            self.show(PRODUCTS[slug].name, pages.product(slug, self.visitor, "Choose from 1 to 99."), 422)
            return
        quantities = self.visitor.cart.quantities
        quantities[slug] = quantities.get(slug, 0) + int(quantity)
        self.redirect(f"/products/{slug}", "Added to your cart")

    def apply_coupon(self, code: str) -> None:
        if code not in PERCENT_OFF:
            self.show("Your cart", pages.cart(self.visitor, code, "There is no such coupon."), 422)
            return
        self.visitor.cart.coupon = code
        self.redirect("/cart", "Coupon accepted")

    def place_order(self, delivery: dict[str, str]) -> None:
        errors = {name: "This is required." for name, value in delivery.items() if not value}
        if not re.fullmatch(r"[^@\s]+@[^@\s]+", delivery["email"]):
            errors["email"] = "Enter an email address."
        if not self.visitor.cart.quantities:
            self.redirect("/cart")
        elif errors:
            self.show("Checkout", pages.checkout(self.visitor, delivery, errors), 422)
        else:
            self.store.last_order_number += 1
            number = str(self.store.last_order_number)
            self.visitor.orders[number] = Order(self.visitor.cart, delivery)
            self.visitor.cart = Cart()
            self.redirect(f"/orders/{number}", "Order placed")

    def identify(self) -> Visitor:
        cookie = re.search(r"\bshop_session=(\w+)", self.headers.get("Cookie", ""))
        self.session = cookie[1] if cookie and cookie[1] in self.store.visitors else secrets.token_hex(16)
        self.visitor = self.store.visitors.setdefault(self.session, Visitor())
        return self.visitor

    def show(self, title: str, content: str, status: int = 200) -> None:
        flash, self.visitor.flash = self.visitor.flash, ""
        cookie = f"shop_session={self.session}; Path=/; HttpOnly; SameSite=Lax"
        self.reply(status, pages.layout(title, content, self.visitor, flash), headers={"Set-Cookie": cookie})

    def redirect(self, path: str, flash: str = "") -> None:
        self.visitor.flash = flash
        self.reply(303, headers={"Location": path})


if __name__ == "__main__":
    serve(lambda address: ThreadingHTTPServer(address, ShopHandler), default_port=8000)

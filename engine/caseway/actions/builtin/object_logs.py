"""Making and flattening object-centric logs."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

from caseway import progress
from caseway.actions import Param, Seed, action

if TYPE_CHECKING:
    from caseway.model.event_log import EventLog
    from caseway.model.object_log import ObjectLog

_MOST = 2_000_000
_START = datetime(2022, 1, 3, 9, tzinfo=UTC)
_Start = Annotated[datetime, Param("When the first event happens.", advanced=True)]
_MinGap = Annotated[
    float,
    Param(
        "The shortest time between an instance's events.",
        "Shortest gap",
        min=0,
        max=525_600,
        unit="minutes",
        advanced=True,
    ),
]
_MaxGap = Annotated[
    float,
    Param(
        "The longest time between an instance's events.",
        "Longest gap",
        min=0,
        max=525_600,
        unit="minutes",
        advanced=True,
    ),
]
_Noise = Annotated[float, Param("The share of decisions that get a wrong output.", min=0, max=1)]


@action("Flatten by object type", group="Object-centric", result_name="{0}, flattened")
def flatten(
    log: "ObjectLog",
    *,
    object_type: Annotated[
        str | None,
        Param(
            "The type whose objects become the cases.",
            unset="The type with the most objects",
            suggest=lambda log: log.object_types,
        ),
    ] = None,
) -> "EventLog":
    """Make an ordinary event log with a case for each object of one type."""
    from caseway.exploration import flattening

    if object_type is None:
        object_type = flattening.usual_type(log)
        progress.resolve(object_type=object_type)
    return flattening.flatten(log, object_type)


@action("Generate a book publication log", group="Object-centric", sample="Book publication")
def generate_book_log(
    *,
    books: Annotated[int, Param("How many books are written.", min=1, max=_MOST)] = 300,
    authors: Annotated[int, Param("The most authors there are.", min=1, max=_MOST)] = 300,
    publishers: Annotated[int, Param("The most publishers there are.", min=1, max=_MOST)] = 100,
    max_published_books: Annotated[
        int, Param("The most books that an author has published before.", min=0, max=_MOST)
    ] = 10,
    publication_threshold: Annotated[
        int, Param("The published books from which a manuscript is rated higher.", min=0, max=_MOST)
    ] = 5,
    compliance_probability: Annotated[
        float, Param("The chance that a book meets the publisher's requirements.", min=0, max=1)
    ] = 0.75,
    genre: Annotated[
        tuple[str, ...], Param("A genre of authors and publishers.", "Genres", advanced=True)
    ] = ("Fantasy", "Romance", "Thriller"),
    start: _Start = _START,
    min_gap: _MinGap = 0.5,
    max_gap: _MaxGap = 12,
    noise: _Noise = 0,
    seed: Seed = 0,
) -> "ObjectLog":
    """Play out the IODDA paper's book publication process, whose decisions are known."""
    from caseway.decisions.generators.book import book_log
    from caseway.decisions.generators.script import Script

    return book_log(
        Script(books, start, (min_gap, max_gap), noise, seed),
        authors=authors,
        max_published=max_published_books,
        genres=genre,
        publishers=publishers,
        compliance=compliance_probability,
        threshold=publication_threshold,
    )


@action("Generate a shipping log", group="Object-centric", sample="Order shipping")
def generate_shipping_log(
    *,
    orders: Annotated[int, Param("How many orders are placed.", min=1, max=_MOST)] = 300,
    customers: Annotated[int, Param("The most customers there are.", min=1, max=_MOST)] = 100,
    product_value: Annotated[float, Param("What one unit costs.", min=0, max=10**9)] = 15,
    max_quantity: Annotated[int, Param("The most units in one order.", min=1, max=_MOST)] = 15,
    value_threshold: Annotated[
        float, Param("The order value from which a courier delivers.", min=0)
    ] = 100,
    refund_probability: Annotated[
        float, Param("The chance that a customer asks for a refund.", min=0, max=1)
    ] = 0.4,
    clerk: Annotated[
        tuple[str, ...], Param("Someone who handles orders.", "Clerks", advanced=True)
    ] = ("Clerk A", "Clerk B", "Clerk C", "Clerk D"),
    courier: Annotated[
        tuple[str, ...], Param("Someone who delivers.", "Couriers", advanced=True)
    ] = ("Courier A", "Courier B", "Courier C"),
    start: _Start = _START,
    min_gap: _MinGap = 0.5,
    max_gap: _MaxGap = 12,
    noise: _Noise = 0,
    seed: Seed = 0,
) -> "ObjectLog":
    """Play out the IODDA paper's shipping process, whose decisions are known."""
    from caseway.decisions.generators.script import Script
    from caseway.decisions.generators.shipping import shipping_log

    return shipping_log(
        Script(orders, start, (min_gap, max_gap), noise, seed),
        product_value=product_value,
        customers=customers,
        clerks=clerk,
        couriers=courier,
        threshold=value_threshold,
        refund=refund_probability,
        max_quantity=max_quantity,
    )

#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Tollgate
{
    /// <summary>One of a unique item.</summary>
    public sealed class ItemInstance
    {
        internal ItemInstance(IReadOnlyDictionary<string, object?> fields)
        {
            Id = fields.RequiredText("instance");
            Item = fields.RequiredText("item");
            Properties = fields.Nested("properties");
        }

        /// <summary>No other instance in the world has it.</summary>
        public string Id { get; }

        /// <summary>The item's id in the rule book.</summary>
        public string Item { get; }

        /// <summary>The game's own fields. <see cref="JsonFields"/> reads them.</summary>
        public IReadOnlyDictionary<string, object?> Properties { get; }
    }

    /// <summary>What a player's orders, holds, offers, auctions and bids have set aside.</summary>
    public sealed class Escrow
    {
        internal Escrow(IReadOnlyDictionary<string, object?> fields)
        {
            IReadOnlyDictionary<string, object?> balances = fields.Nested("balances");
            Balances = balances.Keys.ToDictionary(currency => currency, balances.Amount);
            Items = fields.Counts("items");
        }

        /// <summary>By currency.</summary>
        public IReadOnlyDictionary<string, decimal> Balances { get; }

        /// <summary>Counts by item.</summary>
        public IReadOnlyDictionary<string, long> Items { get; }
    }

    /// <summary>An open order on the market.</summary>
    public sealed class MarketOrder
    {
        internal MarketOrder(IReadOnlyDictionary<string, object?> fields)
        {
            Id = fields.RequiredText("order");
            Side = fields.RequiredText("side");
            Item = fields.RequiredText("item");
            Count = (long)fields.Amount("count");
            Price = fields.Amount("price");
            Currency = fields.RequiredText("currency");
            Until = fields.Text("until") is { } until ? DateTimeOffset.Parse(until, CultureInfo.InvariantCulture) : null;
        }

        /// <summary>The id of the <c>order.placed</c>.</summary>
        public string Id { get; }

        /// <summary><c>buy</c> or <c>sell</c>.</summary>
        public string Side { get; }

        /// <summary>The item's id in the rule book.</summary>
        public string Item { get; }

        /// <summary>What is left of it.</summary>
        public long Count { get; }

        /// <summary>For each.</summary>
        public decimal Price { get; }

        /// <summary>Of the price.</summary>
        public string Currency { get; }

        /// <summary>Null if it never expires.</summary>
        public DateTimeOffset? Until { get; }
    }

    /// <summary>Goods for the game to hand over.</summary>
    public sealed class Delivery
    {
        internal Delivery(IReadOnlyDictionary<string, object?> fields)
        {
            Id = fields.RequiredText("delivery");
            Item = fields.RequiredText("item");
            Count = (long)fields.Amount("count");
        }

        /// <summary>The delivery waits until a <c>delivery.confirmed</c> names this.</summary>
        public string Id { get; }

        /// <summary>The item's id in the rule book.</summary>
        public string Item { get; }

        /// <summary>How many to hand over.</summary>
        public long Count { get; }
    }
}

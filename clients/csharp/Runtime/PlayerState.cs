#nullable enable
using System.Collections.Generic;
using System.Linq;

namespace Tollgate
{
    /// <summary>A player's state.</summary>
    public sealed class PlayerState
    {
        internal PlayerState(IReadOnlyDictionary<string, object?> fields)
        {
            IReadOnlyDictionary<string, object?> jobs = fields.Nested("professions");
            Balance = fields.Amount("balance");
            Professions = jobs.Keys.ToDictionary(id => id, id => new ProfessionState(jobs.Nested(id)));
            Items = fields.Counts("items");
            Instances = fields.Items("instances").Select(one => new ItemInstance(one)).ToList();
            Escrow = new Escrow(fields.Nested("escrow"));
            Orders = fields.Items("orders").Select(order => new MarketOrder(order)).ToList();
            Deliveries = fields.Items("deliveries").Select(due => new Delivery(due)).ToList();
            Fields = fields;
        }

        /// <summary>In the world's own currency.</summary>
        public decimal Balance { get; }

        /// <summary>By the profession's id.</summary>
        public IReadOnlyDictionary<string, ProfessionState> Professions { get; }

        /// <summary>Counts by item, without what is in escrow.</summary>
        public IReadOnlyDictionary<string, long> Items { get; }

        /// <summary>The first 200. <see cref="TollgateClient.GetInstancesAsync"/> has them all.</summary>
        public IReadOnlyList<ItemInstance> Instances { get; }

        /// <summary>What is theirs and cannot be spent now.</summary>
        public Escrow Escrow { get; }

        /// <summary>Those that are open.</summary>
        public IReadOnlyList<MarketOrder> Orders { get; }

        /// <summary>The oldest 200 that wait.</summary>
        public IReadOnlyList<Delivery> Deliveries { get; }

        /// <summary>All of it, as the gateway gave it. <see cref="JsonFields"/> reads it.</summary>
        public IReadOnlyDictionary<string, object?> Fields { get; }
    }

    /// <summary>How far a player has come in one profession.</summary>
    public sealed class ProfessionState
    {
        internal ProfessionState(IReadOnlyDictionary<string, object?> fields)
        {
            Xp = fields.Amount("xp");
            Rank = fields.Text("rank");
        }

        /// <summary>All that they have earned in it.</summary>
        public decimal Xp { get; }

        /// <summary>Null before the first rank.</summary>
        public string? Rank { get; }
    }
}

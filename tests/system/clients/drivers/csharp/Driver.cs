#nullable enable
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Fields = System.Collections.Generic.Dictionary<string, object?>;
using Order = System.Collections.Generic.IReadOnlyDictionary<string, object?>;

namespace Tollgate.Conformance
{
    /// <summary>Does what each line of standard input says to the C# client, and answers with a line of JSON.</summary>
    internal sealed class Driver : IDisposable
    {
        private readonly ConcurrentQueue<Failure> _failures = new();
        private readonly Dictionary<string, TollgateEvent> _published = new();
        private readonly TollgateClient _client;
        private Feed? _feed;

        private Driver(Order setup)
        {
            var options = new TollgateOptions
            {
                Server = setup.Text("server"),
                CaFile = setup.Text("ca_file"),
                BufferBytes = (long)setup.Amount("buffer_bytes"),
                Timeout = TimeSpan.FromMilliseconds((double)setup.Amount("timeout_ms")),
                Log = _ => { },
                OnFailure = failure =>
                {
                    _failures.Enqueue(failure);
                    throw new InvalidOperationException("a handler's bug must not stop the client");
                },
            };
            _client = new TollgateClient(setup.Text("url")!, setup.Text("token")!, setup.Text("world")!, options);
        }

        public void Dispose()
        {
            _feed?.Dispose();
            _client.Close(TimeSpan.Zero);
        }

        private static void Main(string[] arguments)
        {
            // It has a decimal comma, and an `i` whose capital is not `I`.
            CultureInfo.CurrentCulture = CultureInfo.DefaultThreadCurrentCulture = new CultureInfo("tr-TR");
            SynchronizationContext.SetSynchronizationContext(new BlockedMainThread());

            using var driver = new Driver(Parse(arguments[0]));
            using var orders = new StreamReader(Console.OpenStandardInput());
            using var answers = new StreamWriter(Console.OpenStandardOutput()) { AutoFlush = true };
            while (orders.ReadLine() is { } line)
            {
                answers.WriteLine("answer " + JsonWriter.Write(driver.Answer(Parse(line))));
            }
        }

        private static Order Parse(string json) => JsonReader.ReadObject(Encoding.UTF8.GetBytes(json))!;

        private static T Wait<T>(Task<T> task) => task.GetAwaiter().GetResult();

        private static string Text(decimal amount) => amount.ToString(CultureInfo.InvariantCulture);

        private static string? Word(Enum? value) => value?.ToString().ToLowerInvariant();

        private static TollgateEvent Make(Order order) =>
            order.Text("action") is { } action
                ? TollgateEvent.Action(order.Text("player")!, action, 1.5, 64, -2)
                : order.Nested("data").Aggregate(
                    new TollgateEvent(order.Text("type")!, order.Text("player")),
                    (made, field) => made.With(field.Key, field.Value));

        private static Fields Goods(PlayerState state) => new()
        {
            ["items"] = state.Items,
            ["instances"] = state.Instances.Select(one => new object[] { one.Id, one.Item, one.Properties }),
            ["escrow"] = new object[]
            {
                state.Escrow.Balances.ToDictionary(held => held.Key, held => Text(held.Value)),
                state.Escrow.Items,
            },
            ["orders"] = state.Orders.Select(one =>
                new object[] { one.Id, one.Side, one.Item, one.Count, Text(one.Price), one.Currency, one.Until != null }),
            ["deliveries"] = state.Deliveries.Select(one => new object[] { one.Id, one.Item, one.Count }),
        };

        private Order?[] Reads(Order order)
        {
            int page = (int)order.Amount("page");
            return Wait(Task.WhenAll(
                _client.GetShopAsync(order.Text("player"), page),
                _client.GetMarketAsync(page),
                _client.GetOrderBookAsync(order.Text("item")!, order.Text("currency")),
                _client.GetAuctionsAsync(order.Text("lot"), page),
                _client.GetGroupAsync(order.Text("id")!),
                _client.GetInstanceAsync(order.Text("id")!),
                _client.GetInstancesAsync(order.Text("player")!, page)));
        }

        private object? Answer(Order order)
        {
            try
            {
                return Obey(order);
            }
            catch (UnavailableException error)
            {
                return new Fields { ["unavailable"] = error.Message };
            }
            catch (RefusedException error)
            {
                return new Fields { ["refused"] = error.Reason };
            }
        }

        private object? Obey(Order order)
        {
            switch (order.Text("do"))
            {
                case "send":
                    return Send(order);
                case "publish":
                    return Publish(order.Text("again") is { } id ? _published[id] : Make(order));
                case "player":
                    return Wait(_client.GetPlayerAsync(order.Text("player")!)) is { } state
                        ? new[] { Text(state.Balance), state.Professions["miner"].Rank, state.Fields.Text("name") }
                        : null;
                case "goods":
                    return Goods(Wait(_client.GetPlayerAsync(order.Text("player")!))!);
                case "reads":
                    return Reads(order);
                case "flush":
                    return Wait(_client.FlushAsync());
                case "token":
                    _client.SetToken(order.Text("token")!);
                    return null;
                case "follow":
                    _feed?.Dispose();
                    string[] types = ((List<object>)order["types"]!).Cast<string>().ToArray();
                    _feed = _client.Follow(order.Text("from"), order.Text("player"), types);
                    return null;
                case "next":
                    return Enumerable.Range(0, (int)order.Amount("count"))
                        .Select(_ => Wait(_feed!.NextAsync())!)
                        .Select(item => new Fields { ["resume"] = item.ResumeId, ["event"] = item.Event.Fields })
                        .ToList();
                case "close":
                    _client.Dispose();
                    return Failures();
                case "failures":
                    return Failures();
                default:
                    throw new ArgumentException($"there is no order `{order.Text("do")}`");
            }
        }

        private List<string> Send(Order order)
        {
            var taken = new List<string>();
            try
            {
                while (taken.Count < order.Amount("count"))
                {
                    TollgateEvent made = Make(order);
                    _client.Send(made);
                    taken.Add(made.Id);
                }
            }
            catch (BufferFullException)
            {
                // The answer shows how many there was room for.
            }
            return taken;
        }

        private Fields Publish(TollgateEvent made)
        {
            _published[made.Id] = made;
            PublishResult result = Wait(_client.PublishAsync(made));
            return new Fields
            {
                ["id"] = made.Id,
                ["status"] = Word(result.Status),
                ["reason"] = result.Reason,
                ["outcome"] = Word(result.Outcome),
                ["events"] = result.Events.Select(caused => caused.Type),
                ["paid"] = Text(result.Paid),
            };
        }

        private IEnumerable<Fields> Failures() =>
            _failures.Select(failure => new Fields
            {
                ["id"] = failure.Id,
                ["reason"] = failure.Reason,
                ["message"] = failure.Message,
                ["json"] = failure.Json,
            });

        /// <summary>Like Unity's while a script blocks: what is posted to it does not run.</summary>
        private sealed class BlockedMainThread : SynchronizationContext
        {
            public override void Post(SendOrPostCallback work, object? state) =>
                Environment.FailFast("the client needed the main thread");
        }
    }
}

#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Threading;
using System.Threading.Tasks;

namespace Tollgate
{
    /// <summary>
    /// One game server's link to one world. Any thread may use it, and only closing waits on the network. It never
    /// needs the caller's SynchronizationContext, and an <c>await</c> of its tasks goes on where it began.
    /// </summary>
    public sealed class TollgateClient : IDisposable
    {
        // Each takes a socket, and a burst of publishes must not use up the game's.
        private const int MaxReadsAtOnce = 32;
        private static readonly TimeSpan MaxTimeout = TimeSpan.FromDays(1);

        private readonly string _world;
        private readonly string? _server;
        private readonly TimeSpan _timeout;
        private readonly Reporter _reporter;
        private readonly Gateway _gateway;
        private readonly Outbox _outbox;
        private readonly Sender _sender;
        private readonly Connection _reads;
        private readonly SemaphoreSlim _readTurns = new(MaxReadsAtOnce);
        private readonly CancellationTokenSource _closed = new();

        /// <summary>Opens the spool, and starts to send what an earlier run left there.</summary>
        /// <exception cref="SpoolException">The spool's folder cannot be made, locked or read.</exception>
        public TollgateClient(string url, string token, string world, TollgateOptions? options = null)
        {
            options ??= new TollgateOptions();
            if (options.BufferBytes <= 0)
            {
                throw new ArgumentException("BufferBytes must be above zero", nameof(options));
            }
            _world = string.IsNullOrEmpty(world) ? throw new ArgumentException("the world has no id", nameof(world)) : world;
            _server = options.Server;
            _timeout = Checked(options.Timeout);
            _reporter = new Reporter(options);
            _gateway = new Gateway(url, token, options.CaFile, _reporter.Log);
            _reads = new Connection(_gateway);
            _outbox = new Outbox(world, options, _reporter);
            _sender = new Sender(_gateway, _outbox, _reporter);
            AppDomain.CurrentDomain.DomainUnload += OnDomainUnload;
        }

        /// <summary>Writes the event to the spool and returns. It is sent after those before it.</summary>
        /// <exception cref="BufferFullException">Too many events are waiting, so this one was not taken.</exception>
        /// <exception cref="SpoolException">It could not be written, so it was not taken.</exception>
        /// <exception cref="ArgumentException">It holds a value that JSON cannot.</exception>
        public void Send(TollgateEvent happened) => _outbox.Add(happened.Id, happened.ToLine(_world, _server));

        /// <summary>
        /// As <see cref="Send"/>, with a task for what the rules make of the event. Cancelling ends only the wait.
        /// </summary>
        /// <exception cref="UnavailableException">
        /// The event is still on its way. Publish the same one again to learn its outcome.
        /// </exception>
        public async Task<PublishResult> PublishAsync(TollgateEvent happened, CancellationToken cancel = default)
        {
            Task<RefusedException> refusal = _sender.NextRefusal;
            TaskCompletionSource<PublishResult?> answer = Waiting.Promise<PublishResult?>();
            Entry entry = _outbox.Add(happened.Id, happened.ToLine(_world, _server), answer);
            using CancellationTokenSource inTime = Waiting.Limit(_timeout, cancel, _closed.Token);
            try
            {
                await Task.WhenAny(answer.Task, refusal).Until(inTime.Token).ConfigureAwait(false);
                PublishResult stored = answer.Task.IsCompleted
                    ? await answer.Task.ConfigureAwait(false) ?? throw new OperationCanceledException()
                    : throw await refusal.ConfigureAwait(false);
                if (stored.Status == EventStatus.Rejected)
                {
                    return stored;
                }
                // The outcome is fetched outside the queue, so that slow rules hold up no other event.
                PublishResult result = await RetryAsync(() => OutcomeAsync(entry, inTime.Token), inTime.Token)
                    .ConfigureAwait(false);
                result.Status = stored.Status;
                return result;
            }
            catch (Exception error) when (error is TollgateException or OperationCanceledException)
            {
                cancel.ThrowIfCancellationRequested();
                string cause = (error as TollgateException ?? _sender.Trouble)?.Message ?? WhyTheWaitEnded();
                throw new UnavailableException($"the event {happened.Id} is still on its way: {cause}", error);
            }
        }

        /// <summary>Null for a player with no event yet. To count events that are still queued, flush first.</summary>
        /// <exception cref="UnavailableException">There was no answer in time.</exception>
        /// <exception cref="RefusedException">The gateway turned the read down.</exception>
        public Task<PlayerState?> GetPlayerAsync(string player, CancellationToken cancel = default) =>
            ReadAsync($"players/{Gateway.Escape(player)}", state => new PlayerState(state), cancel);

        /// <summary>A page of what the shop buys and sells. With a player, the prices and limits are theirs.</summary>
        public Task<IReadOnlyDictionary<string, object?>?> GetShopAsync(
            string? player = null, int page = 1, CancellationToken cancel = default) =>
            ReadAsync($"shop{Page(page)}{Parameter("&player=", player)}", cancel);

        /// <summary>A page of the best prices, for each item and currency.</summary>
        public Task<IReadOnlyDictionary<string, object?>?> GetMarketAsync(int page = 1, CancellationToken cancel = default) =>
            ReadAsync($"market{Page(page)}", cancel);

        /// <summary>What is wanted and offered of one item, by price. By default it is in the book's own currency.</summary>
        public Task<IReadOnlyDictionary<string, object?>?> GetOrderBookAsync(
            string item, string? currency = null, CancellationToken cancel = default) =>
            ReadAsync($"market/{Gateway.Escape(item)}{Parameter("?currency=", currency)}", cancel);

        /// <summary>A page of the open auctions, those that end soonest first.</summary>
        public Task<IReadOnlyDictionary<string, object?>?> GetAuctionsAsync(
            string? item = null, int page = 1, CancellationToken cancel = default) =>
            ReadAsync($"auctions{Page(page)}{Parameter("&item=", item)}", cancel);

        /// <summary>A group's bank, members and roles, or null where there is no such group.</summary>
        public Task<IReadOnlyDictionary<string, object?>?> GetGroupAsync(string group, CancellationToken cancel = default) =>
            ReadAsync($"groups/{Gateway.Escape(group)}", cancel);

        /// <summary>One of a unique item, with its holder and earlier owners, or null where there is no such one.</summary>
        public Task<IReadOnlyDictionary<string, object?>?> GetInstanceAsync(
            string instance, CancellationToken cancel = default) =>
            ReadAsync($"instances/{Gateway.Escape(instance)}", cancel);

        /// <summary>A page of a player's instances.</summary>
        public Task<IReadOnlyDictionary<string, object?>?> GetInstancesAsync(
            string player, int page = 1, CancellationToken cancel = default) =>
            ReadAsync($"players/{Gateway.Escape(player)}/instances{Page(page)}", cancel);

        /// <summary>Follows the world's feed until that or this client is disposed.</summary>
        /// <param name="from"><c>start</c>, or a <see cref="FeedItem.ResumeId"/>. By default it begins now.</param>
        /// <param name="player">Only this player's events.</param>
        /// <param name="types">Only these types. <c>payout.*</c> stands for all that start so.</param>
        public Feed Follow(string? from = null, string? player = null, params string[] types)
        {
            string wanted = string.Join(",", types);
            string path = $"{WorldPath()}/feed?follow=true"
                + Parameter("&player=", player)
                + (wanted.Length == 0 ? "" : $"&type={Uri.EscapeDataString(wanted)}");
            return new Feed(_gateway, path, from, _reporter, _closed.Token);
        }

        /// <summary>Waits until all that is queued now has an answer, and says whether that was in time.</summary>
        public async Task<bool> FlushAsync(CancellationToken cancel = default)
        {
            using CancellationTokenSource inTime = Waiting.Limit(_timeout, cancel);
            try
            {
                return await _outbox.DrainedAsync().Until(inTime.Token).ConfigureAwait(false);
            }
            catch (OperationCanceledException) when (!cancel.IsCancellationRequested)
            {
                return false;
            }
        }

        /// <summary>Changes the key, for the next try at held events and for later reads and connections.</summary>
        public void SetToken(string token)
        {
            _gateway.Token = token;
            _sender.Hurry();
        }

        /// <summary>
        /// Flushes for up to this long, and blocks meanwhile. What is left stays in the spool for the next start.
        /// </summary>
        public void Close(TimeSpan timeout)
        {
            Checked(timeout);
            AppDomain.CurrentDomain.DomainUnload -= OnDomainUnload;
            _outbox.StopTaking();
            if (!_sender.IsCurrentThread)
            {
                Task[] ends = { _outbox.DrainedAsync(), _sender.NextRefusal };
                _sender.Hurry();
                Task.WaitAny(ends, timeout);
            }
            _closed.Cancel();
            _sender.Dispose();
            _reads.Dispose();
            _outbox.Dispose();
        }

        /// <summary>Closes on another thread, with the client's timeout.</summary>
        public Task CloseAsync() => Task.Run(Dispose);

        /// <summary>Closes, with the client's timeout.</summary>
        public void Dispose() => Close(_timeout);

        private static TimeSpan Checked(TimeSpan timeout) =>
            timeout >= TimeSpan.Zero && timeout <= MaxTimeout
                ? timeout
                : throw new ArgumentOutOfRangeException(nameof(timeout), timeout, "a timeout is from zero to one day");

        private static string Page(int page) => "?page=" + page.ToString(CultureInfo.InvariantCulture);

        private static string Parameter(string prefix, string? value) =>
            value == null ? "" : prefix + Uri.EscapeDataString(value);

        // Unity unloads the domain when scripts change. The process lives on, and would keep the spool's locks.
        private void OnDomainUnload(object? sender, EventArgs nothing) => Close(TimeSpan.Zero);

        private string WorldPath() => $"/v1/worlds/{Gateway.Escape(_world)}";

        private string WhyTheWaitEnded() =>
            _closed.IsCancellationRequested ? "the client is closed" : "the gateway did not answer in time";

        private Task<IReadOnlyDictionary<string, object?>?> ReadAsync(string path, CancellationToken cancel) =>
            ReadAsync(path, fields => fields, cancel);

        private async Task<T?> ReadAsync<T>(
            string path, Func<IReadOnlyDictionary<string, object?>, T> read, CancellationToken cancel)
            where T : class
        {
            using CancellationTokenSource inTime = Waiting.Limit(_timeout, cancel, _closed.Token);
            try
            {
                return await RetryAsync(() => _reads.GetAsync($"{WorldPath()}/{path}", NotEmpty, inTime.Token), inTime.Token)
                    .ConfigureAwait(false);
            }
            catch (RefusedException error) when (error.Reason == "not_found")
            {
                return null;
            }
            catch (UnavailableException)
            {
                cancel.ThrowIfCancellationRequested();
                throw;
            }

            // A proxy's own page must not pass for an empty shop.
            T NotEmpty(IReadOnlyDictionary<string, object?> answer) =>
                answer.Count > 0 ? read(answer) : throw new FormatException("it is no JSON object");
        }

        private async Task<PublishResult> OutcomeAsync(Entry entry, CancellationToken cancel)
        {
            List<PublishResult> results = await _reads.PostAsync(new[] { entry }, "?wait=true", cancel).ConfigureAwait(false);
            return results[0].Outcome != null ? results[0] : throw new UnavailableException("it has no outcome yet");
        }

        private async Task<T> InTurnAsync<T>(Func<Task<T>> attempt, CancellationToken inTime)
        {
            await _readTurns.WaitAsync(inTime).ConfigureAwait(false);
            try
            {
                // On the pool, so that no part of a request runs on a game's main thread or needs it.
                return await Task.Run(attempt, inTime).ConfigureAwait(false);
            }
            finally
            {
                _readTurns.Release();
            }
        }

        private async Task<T> RetryAsync<T>(Func<Task<T>> attempt, CancellationToken inTime)
        {
            var backoff = new Backoff();
            UnavailableException? last = null;
            try
            {
                while (true)
                {
                    try
                    {
                        return await InTurnAsync(attempt, inTime).ConfigureAwait(false);
                    }
                    catch (UnavailableException error)
                    {
                        last = error;
                        await Task.Delay(backoff.After(error), inTime).ConfigureAwait(false);
                    }
                }
            }
            catch (OperationCanceledException)
            {
                throw last ?? new UnavailableException(WhyTheWaitEnded());
            }
        }
    }
}

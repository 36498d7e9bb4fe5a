#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Tollgate
{
    /// <summary>Reads the fields of parsed JSON, such as an event's <c>Data</c>.</summary>
    public static class JsonFields
    {
        internal static readonly IReadOnlyDictionary<string, object?> None = new Dictionary<string, object?>();

        /// <summary>The field's text, or null where it is missing or is not text.</summary>
        public static string? Text(this IReadOnlyDictionary<string, object?> fields, string name) =>
            fields.Find(name) as string;

        /// <summary>An amount or another number, exactly, in any culture.</summary>
        /// <exception cref="FormatException">The field is missing, or is no number.</exception>
        public static decimal Amount(this IReadOnlyDictionary<string, object?> fields, string name) =>
            fields.Find(name) switch
            {
                decimal number => number,
                string text when decimal.TryParse(
                    text, NumberStyles.Float, CultureInfo.InvariantCulture, out decimal number) => number,
                _ => throw new FormatException($"the field `{name}` holds no amount"),
            };

        /// <summary>The fields of a nested object, or none where it is missing.</summary>
        public static IReadOnlyDictionary<string, object?> Nested(
            this IReadOnlyDictionary<string, object?> fields, string name) =>
            fields.Find(name) as IReadOnlyDictionary<string, object?> ?? None;

        /// <summary>The objects of a list, or none where it is missing.</summary>
        public static IEnumerable<IReadOnlyDictionary<string, object?>> Items(
            this IReadOnlyDictionary<string, object?> fields, string name) =>
            (fields.Find(name) as IEnumerable<object?> ?? Array.Empty<object?>())
                .OfType<IReadOnlyDictionary<string, object?>>();

        internal static Dictionary<string, long> Counts(this IReadOnlyDictionary<string, object?> fields, string name)
        {
            IReadOnlyDictionary<string, object?> counts = fields.Nested(name);
            return counts.Keys.ToDictionary(item => item, item => (long)counts.Amount(item));
        }

        internal static string RequiredText(this IReadOnlyDictionary<string, object?> fields, string name) =>
            fields.Text(name) ?? throw new FormatException($"the field `{name}` holds no text");

        private static object? Find(this IReadOnlyDictionary<string, object?> fields, string name) =>
            fields.TryGetValue(name, out object? value) ? value : null;
    }
}

import java.math.BigDecimal;
import java.util.Map;
import org.apache.kafka.connect.data.*;
import org.apache.kafka.connect.json.JsonConverter;

/** Prints what Kafka Connect's JsonConverter makes of some rows, with schemas and without. */
public class ConnectValues {
    public static void main(String[] arguments) {
        Schema row = SchemaBuilder.struct().optional()
            .field("id", Schema.INT64_SCHEMA)
            .field("text", Schema.STRING_SCHEMA)
            .field("rating", Decimal.schema(1))
            .field("time", Timestamp.SCHEMA)
            .field("day", Date.SCHEMA)
            .build();
        Struct review = new Struct(row)
            .put("id", 7L)
            .put("text", "It broke")
            .put("rating", new BigDecimal("1.5"))
            .put("time", new java.util.Date(1714564800000L))
            .put("day", new java.util.Date(1714521600000L));
        Schema change = SchemaBuilder.struct()
            .field("before", row).field("after", row).field("op", Schema.STRING_SCHEMA).build();

        for (boolean schemas : new boolean[] {true, false}) {
            JsonConverter converter = new JsonConverter();
            converter.configure(Map.of("schemas.enable", schemas), false);
            print(converter, row, review);
            print(converter, change, new Struct(change).put("after", review).put("op", "c"));
            print(converter, Schema.STRING_SCHEMA, "It broke");
            print(converter, Schema.STRING_SCHEMA, "{\"text\": \"It broke\"}");
            print(converter, change, new Struct(change).put("before", review).put("op", "d"));
            print(converter, row, null);
        }
    }

    static void print(JsonConverter converter, Schema schema, Object value) {
        System.out.println(new String(converter.fromConnectData("reviews", schema, value)));
    }
}

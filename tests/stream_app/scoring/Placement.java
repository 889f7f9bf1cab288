import java.util.HexFormat;
import org.apache.kafka.clients.producer.internals.BuiltInPartitioner;

/** Prints the partition that Kafka's own producer picks for each key: PARTITIONS HEX_KEY... */
public class Placement {
    public static void main(String[] arguments) {
        for (int i = 1; i < arguments.length; i++) {
            byte[] key = HexFormat.of().parseHex(arguments[i]);
            System.out.println(BuiltInPartitioner.partitionForKey(key, Integer.parseInt(arguments[0])));
        }
    }
}

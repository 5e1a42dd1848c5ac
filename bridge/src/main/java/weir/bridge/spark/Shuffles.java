package weir.bridge.spark;

import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Comparator;
import org.apache.spark.Partitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.rdd.ShuffledRDD;
import scala.reflect.ClassTag;
import scala.reflect.ClassTag$;
import weir.bridge.Block;
import weir.bridge.Graph;

/**
 * All the edges that leave a stage share one shuffle, since Spark would run the stage once for each shuffle.
 * Each edge has a range of its partitions. A broadcast has one, which every task reads.
 */
final class Shuffles {
  private static final ClassTag<byte[]> BYTES = ClassTag$.MODULE$.apply(byte[].class);

  private Shuffles() {}

  /** Returns the first partition of each edge in its stage's shuffle. */
  static int[] firstPartitions(Graph graph) {
    int[] first = new int[graph.edges.size()];
    int[] taken = new int[graph.stages.size()];
    for (int e = 0; e < first.length; e++) {
      Graph.Edge edge = graph.edges.get(e);
      first[e] = taken[edge.from];
      taken[edge.from] += width(graph, edge);
    }
    return first;
  }

  private static int width(Graph graph, Graph.Edge edge) {
    return edge.broadcast ? 1 : graph.stages.get(edge.to).partitions;
  }

  static JavaPairRDD<byte[], byte[]> shuffle(StageRdd blocks, Graph graph, int stage) {
    int partitions = graph.edges.stream().filter(edge -> edge.from == stage).mapToInt(edge -> width(graph, edge)).sum();
    JavaPairRDD<byte[], byte[]> shuffled =
        new JavaPairRDD<>(blocks, BYTES, BYTES).repartitionAndSortWithinPartitions(new ByKey(partitions), new KeyOrder());
    ((ShuffledRDD<?, ?, ?>) (Object) shuffled.rdd()).setSerializer(new BlockSerializer());
    return shuffled;
  }

  private static final class ByKey extends Partitioner {
    private final int partitions;

    ByKey(int partitions) {
      this.partitions = partitions;
    }

    @Override
    public int numPartitions() {
      return partitions;
    }

    @Override
    public int getPartition(Object key) {
      return Block.enginePartition((byte[]) key);
    }
  }

  /** In one partition, only the producer and the sequence differ. */
  private static final class KeyOrder implements Comparator<byte[]>, Serializable {
    @Override
    public int compare(byte[] a, byte[] b) {
      return Long.compare(ByteBuffer.wrap(a).getLong(8), ByteBuffer.wrap(b).getLong(8));
    }
  }
}

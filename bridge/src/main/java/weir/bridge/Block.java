package weir.bridge;

import java.nio.ByteBuffer;

/**
 * Opaque bytes on their way between two tasks. Their key is four numbers: the engine's partition, the edge, the
 * producer and the sequence. Keys sorted as unsigned bytes are in the order in which a task must get their blocks.
 */
public final class Block {
  public static final int KEY_SIZE = 16;

  public final int edge;
  /** A partition of the stage to which the edge leads. A block that is being received has none. */
  public final int partition;
  final int producer;
  private final int sequence;
  public final byte[] data;
  final int length;

  Block(int edge, int partition, int producer, int sequence, byte[] data, int length) {
    this.edge = edge;
    this.partition = partition;
    this.producer = producer;
    this.sequence = sequence;
    this.data = data;
    this.length = length;
  }

  public static Block received(byte[] key, byte[] data, int length) {
    ByteBuffer fields = ByteBuffer.wrap(key);
    return new Block(fields.getInt(4), -1, fields.getInt(8), fields.getInt(12), data, length);
  }

  public byte[] key(int enginePartition) {
    return ByteBuffer.allocate(KEY_SIZE).putInt(enginePartition).putInt(edge).putInt(producer).putInt(sequence).array();
  }

  public static int enginePartition(byte[] key) {
    return ByteBuffer.wrap(key).getInt();
  }
}

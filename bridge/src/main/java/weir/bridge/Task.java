package weir.bridge;

import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.Path;

/** What sets one task apart from the others of its job. */
public final class Task implements Serializable {
  private static final int MAX_HOSTS = 3;

  public final int stage;
  public final int index;
  public final byte[] split;
  public transient List<String> hosts = Collections.emptyList();
  private transient String file = "";
  private transient long offset;
  private transient long length;

  public Task(int stage, int index, byte[] split) {
    this.stage = stage;
    this.index = index;
    this.split = split;
  }

  Task(int stage, int index, Frame.Fields fields) {
    this(stage, index, fields.getBytes());
    hosts = fields.getList(fields::getText);
    file = fields.getText();
    offset = fields.getLong();
    length = fields.getLong();
  }

  /** Gives tasks that read HDFS the hosts of the block that holds most of their range. It asks once for each file. */
  static void locate(List<Task> tasks, Configuration configuration) {
    Map<String, BlockLocation[]> files = new HashMap<>();
    for (Task task : tasks) {
      if (!task.hosts.isEmpty() || !task.file.startsWith("hdfs://")) {
        continue;
      }
      BlockLocation[] blocks = files.computeIfAbsent(task.file, file -> blocks(file, configuration));
      BlockLocation most = Arrays.stream(blocks).max(Comparator.comparingLong(task::overlap)).orElse(null);
      if (most != null) {
        task.hosts = hosts(most);
      }
    }
  }

  private long overlap(BlockLocation block) {
    return Math.min(offset + length, block.getOffset() + block.getLength()) - Math.max(offset, block.getOffset());
  }

  private static BlockLocation[] blocks(String file, Configuration configuration) {
    try {
      Path path = new Path(file);
      return path.getFileSystem(configuration).getFileBlockLocations(path, 0, Long.MAX_VALUE);
    } catch (IOException | IllegalArgumentException e) {
      // Hosts are only a hint. If the file cannot be read, its worker says so.
      return new BlockLocation[0];
    }
  }

  private static List<String> hosts(BlockLocation block) {
    try {
      String[] hosts = block.getHosts();
      return Arrays.asList(hosts).subList(0, Math.min(hosts.length, MAX_HOSTS));
    } catch (IOException e) {
      return Collections.emptyList();
    }
  }
}

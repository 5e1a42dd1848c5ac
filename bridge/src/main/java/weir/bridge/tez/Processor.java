package weir.bridge.tez;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.tez.runtime.api.AbstractLogicalIOProcessor;
import org.apache.tez.runtime.api.Event;
import org.apache.tez.runtime.api.LogicalInput;
import org.apache.tez.runtime.api.LogicalOutput;
import org.apache.tez.runtime.api.ProcessorContext;
import org.apache.tez.runtime.library.api.KeyValueWriter;
import org.apache.tez.runtime.library.api.KeyValuesReader;
import org.apache.tez.runtime.library.api.Partitioner;
import weir.bridge.Block;
import weir.bridge.Frame;
import weir.bridge.Graph;
import weir.bridge.yarn.Mailbox;
import weir.bridge.yarn.YarnAttempt;

/** Runs one worker. Tez allows one edge between two vertices, so all our edges between two stages share it. */
public final class Processor extends AbstractLogicalIOProcessor {
  private static final int COMMIT_POLL_MILLIS = 100;

  public Processor(ProcessorContext context) {
    super(context);
  }

  static String vertexName(Graph graph, int stage) {
    return (stage + 1) + " " + graph.stages.get(stage).name.replaceAll("[^\\w ,.()-]", "_");
  }

  /** Tells whether every edge beside this one broadcasts. If not, broadcast blocks are sent once for each task. */
  static boolean onlyBroadcasts(Graph graph, Graph.Edge edge) {
    return graph.edges.stream().allMatch(other -> other.broadcast || other.from != edge.from || other.to != edge.to);
  }

  @Override
  public void run(Map<String, LogicalInput> inputs, Map<String, LogicalOutput> outputs) throws Exception {
    for (LogicalInput input : inputs.values()) {
      input.start();
    }
    for (LogicalOutput output : outputs.values()) {
      output.start();
    }
    Frame.Fields payload = new Frame.Fields(getContext().getUserPayload().deepCopyAsArray());
    Configuration configuration = getContext().getContainerConfiguration();
    Mailbox mailbox = new Mailbox(new Path(payload.getText()), configuration);
    Running running = new Running(mailbox.graph(), payload, inputs, outputs);
    running.run(mailbox, running.graph, running.stage, getContext().getTaskIndex(), UserGroupInformation.getCurrentUser().getCredentials());
    while (!getContext().canCommit()) {
      Thread.sleep(COMMIT_POLL_MILLIS);
    }
    mailbox.post(running.id());
  }

  @Override
  public void initialize() {}

  @Override
  public void handleEvents(List<Event> events) {}

  @Override
  public void close() {}

  public static final class ByKey implements Partitioner {
    @Override
    public int getPartition(Object key, Object value, int partitions) {
      return Block.enginePartition(((BytesWritable) key).getBytes());
    }
  }

  private final class Running extends YarnAttempt {
    final Graph graph;
    final int stage;
    private final long memory;
    private final int cores;
    private final Map<String, LogicalInput> inputs;
    private final Map<String, LogicalOutput> outputs;
    /** By the stage that sends. */
    private final Map<Integer, Source> sources = new HashMap<>();
    private int readingEdge;

    Running(Graph graph, Frame.Fields payload, Map<String, LogicalInput> inputs, Map<String, LogicalOutput> outputs) {
      this.graph = graph;
      this.inputs = inputs;
      this.outputs = outputs;
      stage = payload.getInt();
      memory = payload.getLong();
      cores = payload.getInt();
    }

    @Override
    public Block read() throws Exception {
      for (; readingEdge < graph.edges.size(); readingEdge++) {
        Graph.Edge edge = graph.edges.get(readingEdge);
        if (edge.to != stage) {
          continue;
        }
        if (!sources.containsKey(edge.from)) {
          sources.put(edge.from, new Source((KeyValuesReader) inputs.get(vertexName(graph, edge.from)).getReader()));
        }
        Block block = sources.get(edge.from).take(readingEdge);
        if (block != null) {
          return block;
        }
      }
      return null;
    }

    @Override
    protected void write(Block block) throws Exception {
      Graph.Edge edge = graph.edges.get(block.edge);
      KeyValueWriter writer = (KeyValueWriter) outputs.get(vertexName(graph, edge.to)).getWriter();
      int copies = edge.broadcast && !onlyBroadcasts(graph, edge) ? graph.stages.get(edge.to).tasks : 1;
      for (int copy = 0; copy < copies; copy++) {
        writer.write(new BytesWritable(block.key(block.partition + copy)), new BytesWritable(block.data));
      }
    }

    @Override
    protected void showProgress(float done) {
      getContext().setProgress(done);
      getContext().notifyProgress();
    }

    @Override
    protected void showCounter(String name, long total) {
      getContext().getCounters().findCounter("weir", name).setValue(total);
    }

    @Override
    public String id() {
      ProcessorContext context = getContext();
      return "s" + stage + "_t" + context.getTaskIndex() + "_a" + context.getDAGAttemptNumber() + "_" + context.getTaskAttemptNumber();
    }

    @Override
    public long memory() {
      return memory;
    }

    @Override
    public int cores() {
      return cores;
    }
  }

  /** The blocks from one stage, in the order of their edges. */
  private static final class Source {
    private final KeyValuesReader reader;
    private Block ahead;
    private boolean ended;

    Source(KeyValuesReader reader) {
      this.reader = reader;
    }

    /** Returns the next block, or null if that is not of the edge. */
    Block take(int edge) throws Exception {
      if (ahead == null && !ended && !(ended = !reader.next())) {
        byte[] key = ((BytesWritable) reader.getCurrentKey()).copyBytes();
        BytesWritable value = (BytesWritable) reader.getCurrentValues().iterator().next();
        ahead = Block.received(key, value.getBytes(), value.getLength());
      }
      if (ahead == null || ahead.edge != edge) {
        return null;
      }
      Block block = ahead;
      ahead = null;
      return block;
    }
  }
}

package weir.bridge.mapreduce;

import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskInputOutputContext;
import weir.bridge.Block;
import weir.bridge.Graph;
import weir.bridge.Worker;
import weir.bridge.yarn.Mailbox;
import weir.bridge.yarn.YarnAttempt;

/** The mapper and the reducer, each of which runs one worker. */
public final class Tasks {
  static final String MAILBOX = "weir.bridge.mailbox";

  private Tasks() {}

  static String memoryProperty(String side) {
    return "weir.bridge." + side + ".worker.bytes";
  }

  static Mailbox mailbox(TaskAttemptContext context) throws IOException {
    return new Mailbox(new Path(context.getConfiguration().get(MAILBOX)), context.getConfiguration());
  }

  /** Returns the first reducer of each stage, and then the number of reducers. */
  static int[] firstReducers(Graph graph) {
    int[] first = new int[graph.stages.size() + 1];
    for (int s = 0; s < graph.stages.size(); s++) {
      first[s + 1] = first[s] + (graph.receives(s) ? graph.stages.get(s).tasks : 0);
    }
    return first;
  }

  public static final class Map extends Mapper<NullWritable, NullWritable, BytesWritable, BytesWritable> {
    @Override
    public void run(Context context) throws IOException {
      Splits.Split split = (Splits.Split) context.getInputSplit();
      new Running(context, "map") {
        @Override
        public Block read() {
          return null;
        }

        @Override
        protected void showProgress(float done) {
          split.done = done;
          try {
            context.nextKeyValue();
          } catch (IOException | InterruptedException e) {
            throw Worker.<RuntimeException>unchecked(e);
          }
          context.progress();
        }
      }.run(split.stage, split.index);
    }
  }

  public static final class Reduce extends Reducer<BytesWritable, BytesWritable, BytesWritable, BytesWritable> {
    @Override
    public void run(Context context) throws IOException {
      Running running = new Running(context, "reduce") {
        @Override
        public Block read() throws Exception {
          if (!context.nextKeyValue()) {
            return null;
          }
          BytesWritable value = context.getCurrentValue();
          return Block.received(context.getCurrentKey().getBytes(), value.getBytes(), value.getLength());
        }

        @Override
        protected void showProgress(float done) {
          context.progress();
        }
      };
      int reducer = context.getTaskAttemptID().getTaskID().getId();
      int stage = 0;
      while (running.firstReducers[stage + 1] <= reducer) {
        stage++;
      }
      running.run(stage, reducer - running.firstReducers[stage]);
    }
  }

  public static final class ByKey extends Partitioner<BytesWritable, BytesWritable> {
    @Override
    public int getPartition(BytesWritable key, BytesWritable value, int partitions) {
      return Block.enginePartition(key.getBytes());
    }
  }

  private abstract static class Running extends YarnAttempt {
    final int[] firstReducers;
    private final TaskInputOutputContext<?, ?, BytesWritable, BytesWritable> context;
    private final String side;
    private final Mailbox mailbox;
    private final Graph graph;

    Running(TaskInputOutputContext<?, ?, BytesWritable, BytesWritable> context, String side) throws IOException {
      this.context = context;
      this.side = side;
      mailbox = mailbox(context);
      graph = mailbox.graph();
      firstReducers = firstReducers(graph);
    }

    void run(int stage, int index) {
      context.setStatus(graph.stages.get(stage).name);
      try {
        run(mailbox, graph, stage, index, context.getCredentials());
      } catch (Exception e) {
        throw Worker.<RuntimeException>unchecked(e);
      }
    }

    @Override
    protected void write(Block block) throws Exception {
      Graph.Edge edge = graph.edges.get(block.edge);
      int first = firstReducers[edge.to] + block.partition;
      for (int reducer = first; reducer < (edge.broadcast ? firstReducers[edge.to + 1] : first + 1); reducer++) {
        context.write(new BytesWritable(block.key(reducer)), new BytesWritable(block.data));
      }
    }

    @Override
    protected void showCounter(String name, long total) {
      context.getCounter("weir", name).setValue(total);
    }

    @Override
    public String id() {
      return context.getTaskAttemptID().toString();
    }

    @Override
    public long memory() {
      return context.getConfiguration().getLong(memoryProperty(side), 0);
    }

    @Override
    public int cores() {
      return context.getConfiguration().getInt("mapreduce." + side + ".cpu.vcores", 1);
    }
  }
}

package weir.bridge;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** A job that the driver has asked for, and the way to tell the driver about it. */
public final class Job {
  public final int number;
  public final String name;
  public final Map<String, String> properties;
  public final byte[] encodedGraph;
  public final Graph graph;
  /** By stage, and then by index. */
  public final List<Task> tasks = new ArrayList<>();

  private final Driver driver;
  private final CountDownLatch killed = new CountDownLatch(1);

  Job(Frame.Fields fields, Driver driver) {
    this.driver = driver;
    number = fields.getInt();
    name = fields.getText();
    properties = fields.getMap(fields::getText);
    encodedGraph = fields.getBytes();
    graph = new Graph(encodedGraph);
    for (int s = 0; s < graph.stages.size(); s++) {
      Graph.Stage stage = graph.stages.get(s);
      for (int index = 0; index < stage.tasks; index++) {
        tasks.add(index < stage.partitions ? new Task(s, index, new byte[0]) : new Task(s, index, fields));
      }
    }
  }

  public List<Task> tasksOf(int stage) {
    return tasks.stream().filter(task -> task.stage == stage).collect(Collectors.toList());
  }

  public void started(String id, String url) throws IOException {
    driver.send(Frame.STARTED, new Frame.Body().putInt(number).putText(id).putText(url == null ? "" : url));
  }

  /** Passes on a {@link Worker#outcome}. A later one of the same task replaces it. */
  public void reported(byte[] outcome) throws IOException {
    driver.send(Frame.REPORTED, new Frame.Body().putInt(number).putRaw(outcome));
  }

  void kill() {
    killed.countDown();
  }

  /** Waits for a while, and throws if the driver no longer wants the job. */
  public void pause(long millis) throws InterruptedException {
    if (killed.await(millis, TimeUnit.MILLISECONDS)) {
      throw new InterruptedException("the job was killed");
    }
  }
}

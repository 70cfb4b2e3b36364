package org.kith.app;

import android.app.job.JobInfo;
import android.app.job.JobParameters;
import android.app.job.JobScheduler;
import android.app.job.JobService;
import android.content.ComponentName;
import android.content.Context;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.json.JSONObject;

/** Keeps the phone awake for one burst. The daemon's own timers stand still while it sleeps. */
public final class SyncJob extends JobService {
  static void schedule(Context context) {
    context.getSystemService(JobScheduler.class).schedule(new JobInfo.Builder(1, new ComponentName(context, SyncJob.class))
        .setPeriodic(TimeUnit.MINUTES.toMillis(15)).setRequiredNetworkType(JobInfo.NETWORK_TYPE_ANY).build());
  }

  @Override
  public boolean onStartJob(final JobParameters job) {
    final Kith kith = new Kith(this);
    new Thread(new Errand() { // not in the line, which it would hold up
      @Override
      JSONObject work() throws IOException {
        kith.call("power", "sync");
        return kith.call("status");
      }

      @Override
      void done(JSONObject status) {
        Notices.waiting(SyncJob.this, status.optInt("waiting"));
        jobFinished(job, false);
      }

      @Override
      void failed(IOException cause) {
        jobFinished(job, false);
      }
    }).start();
    return true;
  }

  @Override
  public boolean onStopJob(JobParameters job) {
    return false;
  }
}

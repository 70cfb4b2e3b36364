package org.kith.app;

import android.app.AlertDialog;
import android.content.DialogInterface;
import android.content.Intent;
import android.widget.EditText;
import java.io.IOException;
import org.json.JSONObject;

/** The first start: the phone becomes a new person's device, or one more of a person's. */
final class Welcome implements DialogInterface.OnClickListener {
  private final MainActivity activity;
  private final EditText input;
  private final String link;

  private Welcome(MainActivity activity, String link) {
    this.activity = activity;
    this.link = link;
    input = new EditText(activity);
  }

  /** If a link opened the app, it may be an invite, which waits, or a device link. The person says which. */
  static void ask(MainActivity activity, String link) {
    Welcome welcome = new Welcome(activity, link);
    activity.show(new AlertDialog.Builder(activity).setTitle("Welcome to kith").setView(welcome.input).setCancelable(false)
        .setMessage("New here? Type your name, as teammates will see it.\n\nAlready using kith? Give the link from `kith device link` "
            + "on your own main device. All that you remember here will go there, so never use a link from someone else.")
        .setPositiveButton("Start", welcome).setNeutralButton(link == null ? null : "This link is my own device's", welcome));
  }

  @Override
  public void onClick(DialogInterface dialog, int button) {
    final String typed = button == DialogInterface.BUTTON_NEUTRAL ? link : input.getText().toString().trim();
    new Errand() {
      @Override
      JSONObject work() throws IOException {
        Kith kith = new Kith(activity);
        return typed.contains("kith://") ? kith.setUp("device", "join", "--token", "--", typed) : kith.setUp("init", "--token", "--name=" + typed);
      }

      @Override
      void done(JSONObject created) {
        String text = "This phone is a device of " + created.optString("name") + ", fingerprint " + created.optString("person") + ".";
        if (created.has("recovery_code")) {
          text += "\n\nYour recovery code is\n\n" + created.optString("recovery_code")
              + "\n\nWrite it down, and keep it off this phone. It is not shown again. Whoever has it can act as you.";
        } else {
          activity.setIntent(new Intent()); // the link is spent
        }
        activity.tell(text);
      }

      @Override
      void failed(IOException cause) {
        activity.tell(cause.getMessage());
      }
    }.start();
  }
}

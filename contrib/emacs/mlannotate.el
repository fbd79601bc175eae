;;; mlannotate.el --- Show a profile in the margins of its source  -*- lexical-binding: t -*-

;; Version: 0.1.0
;; Package-Requires: ((emacs "26.1"))
;; Keywords: tools, languages
;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; M-x mlannotate asks for a profile of an OCaml or MLton program, puts each
;; line's share in the margin of its source, and goes to the hottest line.
;; `mlannotate-next' and `mlannotate-previous' step through the lines, hottest
;; first, and `mlannotate-clear' takes the profile away.

;;; Code:

(require 'json)
(require 'subr-x)

(defgroup mlannotate nil
  "Profiles of OCaml and MLton programs, on their source."
  :group 'tools)

(defcustom mlannotate-program "mlannotate"
  "The mlannotate program."
  :type 'string)

(defcustom mlannotate-options nil
  "Further arguments for `mlannotate-program', such as (\"-I\" \"src\")."
  :type '(repeat string))

(defface mlannotate-heat-1 '((t :inherit shadow))
  "Face for the share of a line with few samples.")

(defface mlannotate-heat-2
  '((((min-colors 88) (background light)) :background "#ffefc0")
    (((min-colors 88) (background dark)) :background "#3d3415")
    (t :foreground "green"))
  "Face for the share of a warm line.")

(defface mlannotate-heat-3
  '((((min-colors 88) (background light)) :background "#ffc88f")
    (((min-colors 88) (background dark)) :background "#6b3e12")
    (t :foreground "yellow" :weight bold))
  "Face for the share of a hot line.")

(defface mlannotate-heat-4
  '((((min-colors 88)) :background "#c62f1c" :foreground "white" :weight bold)
    (t :inverse-video t :weight bold))
  "Face for the share of the hottest lines.")

(defconst mlannotate--margin-width (length "100.00% "))

(defvar mlannotate--spots []
  "The lines with samples, hottest first.
Each is a property list, whose :overlay is set while its file is visited.")

(defvar mlannotate--current 0
  "The index in `mlannotate--spots' of the line visited last.")

(defvar-local mlannotate--former-margin nil
  "The width of the left margin before the profile was shown here.")

(defun mlannotate--run (output program &rest arguments)
  "Send to the file OUTPUT what PROGRAM prints for ARGUMENTS.
Return its warnings."
  (let ((errors (make-temp-file "mlannotate")))
    (unwind-protect
        (let* ((status (apply #'call-process program nil `((:file ,output) ,errors) nil
                              arguments))
               (warnings (with-temp-buffer
                           (insert-file-contents errors)
                           (string-trim (buffer-string)))))
          (unless (eql status 0)
            (user-error "%s" (if (string-empty-p warnings)
                                 (format "%s failed: %s" program status)
                               warnings)))
          warnings)
      (delete-file errors))))

(defun mlannotate--recording-p (file)
  "Whether FILE was written by perf record."
  (with-temp-buffer
    (insert-file-contents-literally file nil 0 8)
    (equal (buffer-string) "PERFILE2")))

(defun mlannotate--read (report names)
  "Return the profile in REPORT, with names from NAMES, and its warnings."
  (let ((script (make-temp-file "mlannotate"))
        (json (make-temp-file "mlannotate")))
    (unwind-protect
        (progn
          (when (mlannotate--recording-p report)
            (mlannotate--run script "perf" "script" "--no-demangle" "-i" report)
            (setq report script))
          (let ((warnings
                 (apply #'mlannotate--run json mlannotate-program
                        `(,@mlannotate-options
                          ,@(when names
                              (list (if (string-suffix-p ".map" names) "-m" "-e") names))
                          "--to=json" "--" ,report)))
                (coding-system-for-read 'utf-8)
                (json-object-type 'alist)
                (json-array-type 'list)
                (json-key-type 'symbol))
            (cons (json-read-file json) warnings)))
      (delete-file script)
      (delete-file json))))

(defun mlannotate--spots-of (profile)
  "The lines of PROFILE, as a value for `mlannotate--spots'."
  (let (spots)
    (dolist (file (alist-get 'files profile))
      (dolist (line (alist-get 'lines file))
        (let-alist line
          (push (list :file (alist-get 'absolute file) :line .line :heat .heat
                      :percent (car .percents) :overlay nil
                      :text (format "%.2f%% in %s, by %s" (car .percents) .function .resolution))
                spots))))
    (vconcat (sort (nreverse spots)
                   (lambda (a b) (> (plist-get a :percent) (plist-get b :percent)))))))

(defun mlannotate--set-margin (width)
  "Give the current buffer a left margin of WIDTH, in its windows too."
  (setq left-margin-width width)
  (dolist (window (get-buffer-window-list nil nil t))
    (set-window-margins window width (cdr (window-margins window)))))

(defun mlannotate--mark-line (spot)
  "Put the share of SPOT beside the line at point."
  (let ((overlay (make-overlay (point) (line-end-position)))
        (share (propertize (format "%6.2f%%" (plist-get spot :percent))
                           'face (intern (format "mlannotate-heat-%d" (plist-get spot :heat)))
                           'help-echo (plist-get spot :text))))
    (overlay-put overlay 'mlannotate t)
    (overlay-put overlay 'before-string (propertize " " 'display `((margin left-margin) ,share)))
    (plist-put spot :overlay overlay)))

(defun mlannotate--unmark-buffer ()
  "Take the profile out of the current buffer."
  (when mlannotate--former-margin
    (save-restriction
      (widen)
      (remove-overlays nil nil 'mlannotate t))
    (mlannotate--set-margin mlannotate--former-margin)
    (setq mlannotate--former-margin nil)))

;; The overlays outlast a change of major mode, so the means to remove them must too.
(put 'mlannotate--former-margin 'permanent-local t)

(defun mlannotate--mark-buffer ()
  "Show the profile in the current buffer, if it has samples."
  (mlannotate--unmark-buffer)
  (when buffer-file-name
    (let ((file (file-truename buffer-file-name)))
      (save-excursion
        (save-restriction
          (widen)
          (mapc (lambda (spot)
                  (when (equal (plist-get spot :file) file)
                    (unless mlannotate--former-margin
                      (setq mlannotate--former-margin (or left-margin-width 0))
                      (mlannotate--set-margin
                       (+ mlannotate--former-margin mlannotate--margin-width)))
                    (goto-char (point-min))
                    (forward-line (1- (plist-get spot :line)))
                    (mlannotate--mark-line spot)))
                mlannotate--spots))))))

(defun mlannotate--visit (index)
  "Go to the line at INDEX in `mlannotate--spots', and return its description."
  (cond ((zerop (length mlannotate--spots))
         (user-error "No profile is shown; use M-x mlannotate"))
        ((< index 0) (user-error "This is the hottest line"))
        ((>= index (length mlannotate--spots)) (user-error "There is no colder line")))
  (let ((spot (aref mlannotate--spots index)))
    (setq mlannotate--current index)
    (find-file (plist-get spot :file))
    (let ((position (overlay-start (plist-get spot :overlay))))
      (unless (<= (point-min) position (point-max))
        (widen))
      (goto-char position))
    (back-to-indentation)
    (format "%d/%d: %s" (1+ index) (length mlannotate--spots) (plist-get spot :text))))

;;;###autoload
(defun mlannotate (report &optional names)
  "Show the profile REPORT in its source buffers, and go to the hottest line.
REPORT is a profiler's text, or the file that perf record wrote.
NAMES is the program, or a map if its name ends in \".map\"; with nil,
mlannotate looks for a map in `default-directory'."
  (interactive
   (list (read-file-name "Profile: " nil nil t (and (file-exists-p "perf.data") "perf.data"))
         (let ((names (read-file-name "Program or map (optional): " nil "" t)))
           (and (file-regular-p names) names))))
  (let* ((result (mlannotate--read (expand-file-name report)
                                   (and names (expand-file-name names))))
         (spots (mlannotate--spots-of (car result))))
    (when (zerop (length spots))
      (user-error "No sample is on a source line\n%s" (cdr result)))
    (setq mlannotate--spots spots)
    (add-hook 'find-file-hook #'mlannotate--mark-buffer)
    (dolist (buffer (buffer-list))
      (with-current-buffer buffer
        (mlannotate--mark-buffer)))
    (message "%s" (string-trim (concat (cdr result) "\n" (mlannotate--visit 0))))))

(defun mlannotate-next (&optional count)
  "Go to the next hottest line, or COUNT lines on."
  (interactive "p")
  (message "%s" (mlannotate--visit (+ mlannotate--current (or count 1)))))

(defun mlannotate-previous (&optional count)
  "Go back to the line that is hotter by one, or by COUNT."
  (interactive "p")
  (mlannotate-next (- (or count 1))))

(defun mlannotate-clear ()
  "Take the profile out of every buffer."
  (interactive)
  (setq mlannotate--spots [])
  (remove-hook 'find-file-hook #'mlannotate--mark-buffer)
  (dolist (buffer (buffer-list))
    (with-current-buffer buffer
      (mlannotate--unmark-buffer))))

(provide 'mlannotate)

;;; mlannotate.el ends here

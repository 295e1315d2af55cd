\ Six nurses over five days. A variable is 1 if that nurse works that shift,
\ and its cost says how much they would mind.
Minimize
 reluctance:
  + 2 ada_mon_day + 3 ada_tue_day + 1 ada_wed_day + 4 ada_thu_day + 4 ada_fri_day
  + 4 ada_mon_night + 3 ada_tue_night + 3 ada_wed_night + 3 ada_thu_night + 6 ada_fri_night
  + 5 ben_mon_day + 3 ben_tue_day + 1 ben_wed_day + 2 ben_thu_day + 5 ben_fri_day
  + 7 ben_mon_night + 5 ben_tue_night + 5 ben_wed_night + 4 ben_thu_night + 3 ben_fri_night
  + 3 cara_mon_day + 2 cara_tue_day + 1 cara_wed_day + 3 cara_thu_day + 3 cara_fri_day
  + 4 cara_mon_night + 4 cara_tue_night + 5 cara_wed_night + 5 cara_thu_night + 5 cara_fri_night
  + 1 dev_mon_day + 5 dev_tue_day + 3 dev_wed_day + 4 dev_thu_day + 5 dev_fri_day
  + 4 dev_mon_night + 4 dev_tue_night + 4 dev_wed_night + 6 dev_thu_night + 5 dev_fri_night
  + 1 eli_mon_day + 5 eli_tue_day + 3 eli_wed_day + 1 eli_thu_day + 3 eli_fri_day
  + 7 eli_mon_night + 5 eli_tue_night + 7 eli_wed_night + 4 eli_thu_night + 6 eli_fri_night
  + 4 fay_mon_day + 5 fay_tue_day + 3 fay_wed_day + 4 fay_thu_day + 4 fay_fri_day
  + 4 fay_mon_night + 4 fay_tue_night + 5 fay_wed_night + 5 fay_thu_night + 3 fay_fri_night
Subject To
 cover_mon_day: ada_mon_day + ben_mon_day + cara_mon_day + dev_mon_day + eli_mon_day + fay_mon_day >= 2
 cover_mon_night: ada_mon_night + ben_mon_night + cara_mon_night + dev_mon_night + eli_mon_night + fay_mon_night >= 1
 cover_tue_day: ada_tue_day + ben_tue_day + cara_tue_day + dev_tue_day + eli_tue_day + fay_tue_day >= 2
 cover_tue_night: ada_tue_night + ben_tue_night + cara_tue_night + dev_tue_night + eli_tue_night + fay_tue_night >= 1
 cover_wed_day: ada_wed_day + ben_wed_day + cara_wed_day + dev_wed_day + eli_wed_day + fay_wed_day >= 2
 cover_wed_night: ada_wed_night + ben_wed_night + cara_wed_night + dev_wed_night + eli_wed_night + fay_wed_night >= 1
 cover_thu_day: ada_thu_day + ben_thu_day + cara_thu_day + dev_thu_day + eli_thu_day + fay_thu_day >= 2
 cover_thu_night: ada_thu_night + ben_thu_night + cara_thu_night + dev_thu_night + eli_thu_night + fay_thu_night >= 1
 cover_fri_day: ada_fri_day + ben_fri_day + cara_fri_day + dev_fri_day + eli_fri_day + fay_fri_day >= 2
 cover_fri_night: ada_fri_night + ben_fri_night + cara_fri_night + dev_fri_night + eli_fri_night + fay_fri_night >= 1
 load_ada: ada_mon_day + ada_tue_day + ada_wed_day + ada_thu_day + ada_fri_day
  + ada_mon_night + ada_tue_night + ada_wed_night + ada_thu_night + ada_fri_night <= 3
 load_ben: ben_mon_day + ben_tue_day + ben_wed_day + ben_thu_day + ben_fri_day
  + ben_mon_night + ben_tue_night + ben_wed_night + ben_thu_night + ben_fri_night <= 3
 load_cara: cara_mon_day + cara_tue_day + cara_wed_day + cara_thu_day + cara_fri_day
  + cara_mon_night + cara_tue_night + cara_wed_night + cara_thu_night + cara_fri_night <= 3
 load_dev: dev_mon_day + dev_tue_day + dev_wed_day + dev_thu_day + dev_fri_day
  + dev_mon_night + dev_tue_night + dev_wed_night + dev_thu_night + dev_fri_night <= 3
 load_eli: eli_mon_day + eli_tue_day + eli_wed_day + eli_thu_day + eli_fri_day
  + eli_mon_night + eli_tue_night + eli_wed_night + eli_thu_night + eli_fri_night <= 3
 load_fay: fay_mon_day + fay_tue_day + fay_wed_day + fay_thu_day + fay_fri_day
  + fay_mon_night + fay_tue_night + fay_wed_night + fay_thu_night + fay_fri_night <= 3
 once_ada_mon: ada_mon_day + ada_mon_night <= 1
 once_ada_tue: ada_tue_day + ada_tue_night <= 1
 once_ada_wed: ada_wed_day + ada_wed_night <= 1
 once_ada_thu: ada_thu_day + ada_thu_night <= 1
 once_ada_fri: ada_fri_day + ada_fri_night <= 1
 rest_ada_tue: ada_mon_night + ada_tue_day <= 1
 rest_ada_wed: ada_tue_night + ada_wed_day <= 1
 rest_ada_thu: ada_wed_night + ada_thu_day <= 1
 rest_ada_fri: ada_thu_night + ada_fri_day <= 1
 once_ben_mon: ben_mon_day + ben_mon_night <= 1
 once_ben_tue: ben_tue_day + ben_tue_night <= 1
 once_ben_wed: ben_wed_day + ben_wed_night <= 1
 once_ben_thu: ben_thu_day + ben_thu_night <= 1
 once_ben_fri: ben_fri_day + ben_fri_night <= 1
 rest_ben_tue: ben_mon_night + ben_tue_day <= 1
 rest_ben_wed: ben_tue_night + ben_wed_day <= 1
 rest_ben_thu: ben_wed_night + ben_thu_day <= 1
 rest_ben_fri: ben_thu_night + ben_fri_day <= 1
 once_cara_mon: cara_mon_day + cara_mon_night <= 1
 once_cara_tue: cara_tue_day + cara_tue_night <= 1
 once_cara_wed: cara_wed_day + cara_wed_night <= 1
 once_cara_thu: cara_thu_day + cara_thu_night <= 1
 once_cara_fri: cara_fri_day + cara_fri_night <= 1
 rest_cara_tue: cara_mon_night + cara_tue_day <= 1
 rest_cara_wed: cara_tue_night + cara_wed_day <= 1
 rest_cara_thu: cara_wed_night + cara_thu_day <= 1
 rest_cara_fri: cara_thu_night + cara_fri_day <= 1
 once_dev_mon: dev_mon_day + dev_mon_night <= 1
 once_dev_tue: dev_tue_day + dev_tue_night <= 1
 once_dev_wed: dev_wed_day + dev_wed_night <= 1
 once_dev_thu: dev_thu_day + dev_thu_night <= 1
 once_dev_fri: dev_fri_day + dev_fri_night <= 1
 rest_dev_tue: dev_mon_night + dev_tue_day <= 1
 rest_dev_wed: dev_tue_night + dev_wed_day <= 1
 rest_dev_thu: dev_wed_night + dev_thu_day <= 1
 rest_dev_fri: dev_thu_night + dev_fri_day <= 1
 once_eli_mon: eli_mon_day + eli_mon_night <= 1
 once_eli_tue: eli_tue_day + eli_tue_night <= 1
 once_eli_wed: eli_wed_day + eli_wed_night <= 1
 once_eli_thu: eli_thu_day + eli_thu_night <= 1
 once_eli_fri: eli_fri_day + eli_fri_night <= 1
 rest_eli_tue: eli_mon_night + eli_tue_day <= 1
 rest_eli_wed: eli_tue_night + eli_wed_day <= 1
 rest_eli_thu: eli_wed_night + eli_thu_day <= 1
 rest_eli_fri: eli_thu_night + eli_fri_day <= 1
 once_fay_mon: fay_mon_day + fay_mon_night <= 1
 once_fay_tue: fay_tue_day + fay_tue_night <= 1
 once_fay_wed: fay_wed_day + fay_wed_night <= 1
 once_fay_thu: fay_thu_day + fay_thu_night <= 1
 once_fay_fri: fay_fri_day + fay_fri_night <= 1
 rest_fay_tue: fay_mon_night + fay_tue_day <= 1
 rest_fay_wed: fay_tue_night + fay_wed_day <= 1
 rest_fay_thu: fay_wed_night + fay_thu_day <= 1
 rest_fay_fri: fay_thu_night + fay_fri_day <= 1
Binary
 ada_mon_day ada_tue_day ada_wed_day ada_thu_day ada_fri_day
 ada_mon_night ada_tue_night ada_wed_night ada_thu_night ada_fri_night
 ben_mon_day ben_tue_day ben_wed_day ben_thu_day ben_fri_day
 ben_mon_night ben_tue_night ben_wed_night ben_thu_night ben_fri_night
 cara_mon_day cara_tue_day cara_wed_day cara_thu_day cara_fri_day
 cara_mon_night cara_tue_night cara_wed_night cara_thu_night cara_fri_night
 dev_mon_day dev_tue_day dev_wed_day dev_thu_day dev_fri_day
 dev_mon_night dev_tue_night dev_wed_night dev_thu_night dev_fri_night
 eli_mon_day eli_tue_day eli_wed_day eli_thu_day eli_fri_day
 eli_mon_night eli_tue_night eli_wed_night eli_thu_night eli_fri_night
 fay_mon_day fay_tue_day fay_wed_day fay_thu_day fay_fri_day
 fay_mon_night fay_tue_night fay_wed_night fay_thu_night fay_fri_night
End
